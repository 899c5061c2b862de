// FBX and COLLADA. Assimp reads them, and is not hardened against damaged files, so it runs in a worker process.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "host/import/import.h"
#include "host/scene/members.h"

namespace cutrace {

inline constexpr std::string_view assimp_service = "assimp";

CUTRACE_MEMBERS(ModelOptions, smooth, materials, root, named_by_user, clip, variant, two_sided, posed)
CUTRACE_MEMBERS(NamedCamera, name, camera, lens_name)
CUTRACE_MEMBERS(Model, objects, cameras, up, front, duration, clips, variants)

/// A texture that a material names. The caller decodes it, so that no pixels pass between the processes.
struct TextureRequest {
  int material = 0;
  Slot slot = Slot::color;
  Texture texture;
  std::string name;
  bool embedded = false;
  std::string bytes;      ///< The embedded image, in the first request that names it.
  double factor = 1;      ///< It multiplies the texture, or is the strength of a normal map.
  bool inverted = false;  ///< The image holds one minus the value.
};
CUTRACE_MEMBERS(TextureRequest, material, slot, texture, name, embedded, bytes, factor, inverted)

/// Reads a file with Assimp in this process. It is set only in a worker, which so starts no second process.
inline std::vector<TextureRequest> (*assimp_in_this_process)(std::string_view bytes, Import& import) = nullptr;

}  // namespace cutrace
