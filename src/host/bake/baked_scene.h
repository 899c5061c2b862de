#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "cutrace/records/scene_view.h"

namespace cutrace {

/// The block begins with this. What no frame changes follows, and then the frame's own part.
struct BufferHeader {
  SceneView offsets;
  std::uint64_t fixed_bytes = 0;  ///< Where the frame's part begins.
  std::uint64_t fixed_hash = 0;   ///< Of what is fixed, less the index.
};

/// One block with offsets and no pointers, so that a copy of its bytes, aligned to 64, is the same scene.
/// It does not own the bytes.
class BakedScene {
 public:
  BakedScene() = default;
  explicit BakedScene(std::span<const std::byte> bytes) : bytes_(bytes) {}

  [[nodiscard]] std::span<const std::byte> bytes() const { return bytes_; }

  [[nodiscard]] const BufferHeader& header() const { return *reinterpret_cast<const BufferHeader*>(bytes_.data()); }

  /// The scene as read from a copy of the block at `base`, which may be on a GPU.
  [[nodiscard]] SceneView view(const std::byte* base) const;
  [[nodiscard]] SceneView view() const { return view(bytes_.data()); }

  /// A hash of all that decides the picture: the same for every device.
  [[nodiscard]] std::uint64_t fingerprint() const;

 private:
  std::span<const std::byte> bytes_;
};

}  // namespace cutrace
