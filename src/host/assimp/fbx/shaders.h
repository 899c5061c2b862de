// What the properties of an FBX material mean. FBX itself has only Lambert and Phong: Blender puts its own values in
// their place, and Maya and 3ds Max add theirs beside them.
#pragma once

#include "host/assimp/fbx/animation.h"

namespace cutrace {

/// A texture that takes the place of a slot's plain value.
struct FbxMap {
  Slot slot = Slot::color;
  const FbxObject* texture = nullptr;
  double factor = 1;      ///< It multiplies the texture, or is the strength of a normal map.
  bool inverted = false;  ///< The texture holds one minus the value, as glossiness does for roughness.
  glm::vec2 uv_scale{1};  ///< It and the offset apply before the texture's own.
  glm::vec2 uv_offset{0};
};

struct FbxShader {
  Material material;
  std::vector<FbxMap> maps;  ///< Of two for one slot, the later wins if its image can be read.
};

/// Reads Maya's Standard Surface, OpenPBR and Stingray, and the Physical, OpenPBR, PBR and glTF materials of 3ds Max.
/// Returns nothing for any other.
std::optional<FbxShader> read_physical_shader(const FbxObject& source);

/// Reads the Lambert or Phong values, which most other materials have too.
FbxShader read_phong_shader(const FbxObject& source, bool from_blender, const FbxAnimation& animation, Import& import);

}  // namespace cutrace
