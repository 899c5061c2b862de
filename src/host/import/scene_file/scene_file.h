#pragma once

#include <filesystem>
#include <string_view>

#include "cutrace/scene.h"
#include "host/import/scene_file/json_tree.h"

namespace cutrace {

/// Reads `text` as if it were the scene file `file`, which need not exist. Throws Error.
Scene parse_scene(std::string_view text, const std::filesystem::path& file = "scene.json",
                  const std::filesystem::path& root = {}, bool two_sided = false);

/// The same for a text that may come with arrays. The names of its files start from `folder`. The meshes that it holds
/// itself are the scene's first, and have the names of their objects.
Scene parse_scene_source(const scene_file::Source& source, const std::filesystem::path& folder,
                         const std::filesystem::path& root = {}, bool two_sided = false);

/// Reads an object that has only a mesh's vertices and triangles, and perhaps "smooth". Throws Error.
Mesh parse_mesh(const scene_file::Source& source);

/// Reads the keys of a "film". What they do not name stays as in `film`. Throws Error.
FilmSettings parse_film(const scene_file::Source& source, const FilmSettings& film);

/// Reads the keys of a "camera" that has no parent. Throws Error.
Camera parse_camera(const scene_file::Source& source);

}  // namespace cutrace
