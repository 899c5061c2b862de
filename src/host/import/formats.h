// A reader for each family of formats, and the rules that they share. Each is given the bytes of the import's file.
#pragma once

#include <span>
#include <string>

#include "host/import/import.h"

namespace cutrace {

void read_obj(std::string bytes, Import& import);

void check_triangle_count(std::size_t triangles, const Import& import);

void note_zero_normals(std::span<const glm::vec3> normals, Import& import);

/// A scan may hold its colours twice, and their product would be too dark: whitens the vertices under a texture.
void prefer_textures_to_colors(Mesh& mesh, const std::vector<Material>& materials);

/// Brings a material's numbers, as a file gave them, into their ranges.
void clamp_material(Material& material);

}  // namespace cutrace
