// What the statements of an MTL entry mean.
#pragma once

#include "host/import/obj/mtl_text.h"
#include "host/import/texture_set.h"

namespace cutrace {

void add_mtl_textures(const MtlEntry& entry, TextureSet& textures);

/// The textures have been decoded.
Material mtl_material(const MtlEntry& entry, TextureSet& textures, Import& import);

}  // namespace cutrace
