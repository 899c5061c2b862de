#pragma once

#include "host/import/gltf/document.h"

namespace cutrace {

/// Stores the file's materials in the import's scene, with their textures, and after them the default for faces
/// without vertex colours and the one for faces with them.
void read_gltf_materials(const Gltf& gltf);

}  // namespace cutrace
