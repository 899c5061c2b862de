// A reader for each family of formats, and the rules that they share. Each is given the bytes of the import's file.
#pragma once

#include <string>

#include "host/import/import.h"

namespace cutrace {

void read_obj(std::string bytes, Import& import);
void read_gltf(std::string bytes, Import& import);
void read_ply(std::string bytes, Import& import);
void read_stl(std::string bytes, Import& import);
void read_fbx_or_collada(std::string bytes, Import& import);

void check_triangle_count(std::size_t triangles, const Import& import);

/// Makes a mesh the whole model, for the formats that have no nodes.
void add_only_mesh(Mesh mesh, Import& import);

/// Makes linear the sRGB colours of an OBJ or a PLY, which run to 1 or to 255. -1 stands for none, and gives white.
std::vector<glm::vec4> scan_colors(const std::vector<glm::vec3>& written);

/// Whitens the vertices under a texture. A scan may hold its colours both ways, and their product would be too dark.
void prefer_textures_to_colors(Mesh& mesh, const std::vector<Material>& materials);

/// Brings a material's numbers, as a file gave them, into their ranges.
void clamp_material(Material& material);

}  // namespace cutrace
