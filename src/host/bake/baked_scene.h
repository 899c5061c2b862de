#pragma once

#include <array>
#include <cstddef>
#include <span>

#include "cutrace/records/scene_view.h"

namespace cutrace {

/// Bytes of the scene buffer that are rebuilt together, and so are uploaded together.
struct BufferSection {
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
  std::uint64_t version = 0;  ///< It rises each time that the section is rebuilt.

  bool operator==(const BufferSection&) const = default;
};

/// The start of the scene buffer.
struct BufferHeader {
  SceneView offsets;  ///< It has no cameras and no portals, which each render context adds for itself.
  /// The static part, the materials, the lights, the instances, and the vertices within the static part that deform.
  std::array<BufferSection, 5> sections;
  glm::dvec3 origin{0};            ///< The point of the world that is the devices' origin.
  device::LightNode light_root{};  ///< A copy of the light tree's root, as it is with no portals.
  float sun_fraction = 0;          ///< The part of a sky image's samples that go to its sun.
};

/// A whole scene as one buffer with offsets and no pointers, so that a copy of its bytes, aligned to 64, is the same
/// scene. This does not own the bytes.
class BakedScene {
 public:
  BakedScene() = default;
  explicit BakedScene(std::span<std::byte> bytes) : bytes_(bytes) {}

  [[nodiscard]] std::span<std::byte> bytes() const { return bytes_; }
  [[nodiscard]] const BufferHeader& header() const { return *reinterpret_cast<const BufferHeader*>(bytes_.data()); }

  /// The scene as the host reads it from these bytes.
  [[nodiscard]] SceneView view() const;

 private:
  std::span<std::byte> bytes_;
};

/// Turns offsets into pointers to a copy of the buffer at `base`, which may be on a GPU.
SceneView bind_offsets(SceneView scene, const std::byte* base);
device::Sky bind_offsets(device::Sky sky, const std::byte* base);

}  // namespace cutrace
