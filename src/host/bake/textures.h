#pragma once

#include <map>

#include "cutrace/records/shading.h"
#include "cutrace/scene.h"
#include "host/accel/scene_buffer.h"

namespace cutrace {

/// Stores the texels of a scene's bitmaps in the buffer, once for each form in which its slots read them.
class TextureBaker {
 public:
  TextureBaker(const Scene& scene, SceneBuffer& buffer) : scene_(scene), buffer_(buffer) {}

  device::Texture bake(const Texture& texture, Slot slot);

 private:
  enum class Form : std::uint8_t { bytes, encoded_as_srgb, wide };

  std::size_t store(const Bitmap& bitmap, Form form);

  const Scene& scene_;
  SceneBuffer& buffer_;
  std::map<std::pair<const Bitmap*, Form>, std::size_t> offsets_;
};

}  // namespace cutrace
