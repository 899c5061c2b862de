// Reads FBX and COLLADA with Assimp. Only a worker process may call it.
#pragma once

#include "host/import/assimp_import.h"
#include "host/system/message.h"

struct aiScene;  // NOLINT(readability-identifier-naming): the name is Assimp's

namespace cutrace {

/// Stores the nodes, meshes and materials of an FBX or COLLADA file in the import, in metres and with no axis turned.
std::vector<TextureRequest> read_with_assimp(std::string_view bytes, Import& import);

/// Answers one request of the `assimp_service`.
void answer_assimp_request(const Message& request, const Descriptor& socket);

/// These rewrite a file so that Assimp reads it rightly. They throw Error for one that is cut short.
std::string prepare_fbx(std::string_view file, const Import& import);
std::string prepare_collada(std::string_view text, Import& import);

/// Sets the model's up axis, and returns the file's unit in metres.
double read_fbx_settings(const aiScene& scene, Model& model);

/// Stores the scene's materials, and after them the two defaults: without vertex colours, and with them.
std::vector<TextureRequest> read_assimp_materials(const aiScene& scene, Import& import);

}  // namespace cutrace
