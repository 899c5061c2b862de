// All that runs Assimp. Only a worker process may call it.
#pragma once

#include "host/import/assimp_import.h"
#include "host/system/message.h"

namespace cutrace {

/// Stores the nodes, meshes and materials of an FBX or COLLADA file in the import, in metres and with no axis turned.
std::vector<TextureRequest> read_with_assimp(std::string bytes, Import& import);

/// Answers one request of the `assimp_service`.
void answer_assimp_request(const Message& request, const Descriptor& socket);

}  // namespace cutrace
