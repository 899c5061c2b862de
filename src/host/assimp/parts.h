// The steps of `read_with_assimp` that have files of their own.
#pragma once

#include <assimp/scene.h>

#include "host/import/assimp_import.h"

namespace cutrace {

/// These rewrite a file so that Assimp reads it rightly. They throw Error for one that is cut short.
std::string prepare_fbx(std::string bytes, const Import& import);
std::string prepare_collada(std::string_view text, Import& import);

/// Sets the model's up axis, and returns the file's unit in metres.
double read_fbx_settings(const aiScene& scene, Model& model);

/// Stores the scene's materials, and after them the two defaults: without vertex colours, and with them.
std::vector<TextureRequest> read_assimp_materials(const aiScene& scene, Import& import);

}  // namespace cutrace
