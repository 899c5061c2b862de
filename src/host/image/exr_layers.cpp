#include "host/image/exr_layers.h"

#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfInputFile.h>

#include "host/image/encoders.h"
#include "host/system/limits.h"

namespace cutrace {

bool has_layers(const std::filesystem::path& file, const AovKind& kind) try {
  return Imf::InputFile(file.c_str(), 0).header().channels().findChannel(kind.layers[0]) != nullptr;
} catch (const Iex::BaseExc&) {
  return false;
}

std::optional<std::string> layers_as_own_file(const std::filesystem::path& file, const AovKind& kind) try {
  Imf::InputFile input(file.c_str(), 0);
  const Imf::Channel* first = input.header().channels().findChannel(kind.layers[0]);
  const Imath::Box2i window = input.header().dataWindow();
  const std::size_t pixels = (window.max.x + std::size_t{1}) * (window.max.y + 1);
  if (first == nullptr || window.min != Imath::V2i(0) || pixels > limits::image_pixels) return std::nullopt;
  AovPlane plane{kind, window.max.x + 1, window.max.y + 1, std::vector<float>(pixels * kind.channels())};
  Imf::FrameBuffer buffer;
  for (int i = 0; i < kind.channels(); ++i)
    buffer.insert(kind.layers[i],
                  Imf::Slice::Make(Imf::FLOAT, &plane.values[i], window, kind.channels() * sizeof(float)));
  input.setFrameBuffer(buffer);
  input.readPixels(0, window.max.y);
  return encode_exr(plane, first->type == Imf::HALF);
} catch (const Iex::BaseExc&) {
  return std::nullopt;
}

}  // namespace cutrace
