#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfInputFile.h>
#include <ImfStdIO.h>
#include <ImfThreading.h>
#include <tbb/task_arena.h>

#include <Iex.h>

#include <mutex>

#include "host/import/image/decoders.h"

namespace cutrace {
namespace {

/// The prefix of the colour channels' names: none, or that of the first layer with a red channel.
std::string color_layer(const Imf::ChannelList& channels) {
  if (channels.findChannel("R") != nullptr) return "";
  for (auto channel = channels.begin(); channel != channels.end(); ++channel) {
    const std::string_view name = channel.name();
    if (name.ends_with(".R")) return std::string(name.substr(0, name.size() - 1));
  }
  return "";
}

Image read_exr_pixels(Imf::InputFile& file, const std::string& name) {
  const Imath::Box2i window = file.header().dataWindow();
  const Imf::ChannelList& channels = file.header().channels();
  check_image_size(std::int64_t{window.max.x} - window.min.x + 1, std::int64_t{window.max.y} - window.min.y + 1,
                   limits::image_pixels, name);
  if (!file.isComplete()) fail("{}: the image is cut short", name);
  const std::string layer = color_layer(channels);
  const bool grey = channels.findChannel(layer + "R") == nullptr;
  if (grey && channels.begin() == channels.end()) fail("{}: the image has no channels", name);
  if (grey && channels.findChannel("RY") != nullptr) fail("{}: luminance and chroma are not read; save as RGB", name);
  const std::string first = !grey ? layer + "R" : channels.findChannel("Y") != nullptr ? "Y" : channels.begin().name();

  Image image{window.max.x - window.min.x + 1, window.max.y - window.min.y + 1};
  image.pixels.reserve(static_cast<std::size_t>(image.width) * image.height);
  // The rows are read in bands, so that only what the file really holds takes memory.
  const int band = std::max(16, (1 << 22) / image.width);
  for (int top = 0; top < image.height; top += band) {
    const int end = std::min(top + band, image.height);
    image.pixels.resize(static_cast<std::size_t>(image.width) * end);
    Imf::FrameBuffer buffer;
    int component = 0;
    for (const std::string& channel : {first, layer + "G", layer + "B", layer + "A"}) {
      if (component == 0 || channel != first) {
        buffer.insert(channel, Imf::Slice::Make(Imf::FLOAT, &image.pixels[0][component], window, sizeof(glm::vec4),
                                                sizeof(glm::vec4) * image.width, 1, 1, component == 3 ? 1 : 0));
      }
      ++component;
    }
    file.setFrameBuffer(buffer);
    file.readPixels(window.min.y + top, window.min.y + end - 1);
  }
  if (grey) {
    for (glm::vec4& pixel : image.pixels) pixel = {pixel.x, pixel.x, pixel.x, 1};
  }
  return image;
}

}  // namespace

Image decode_exr(std::string_view bytes, const std::string& name) {
  try {
    if (Imf::globalThreadCount() == 0) Imf::setGlobalThreadCount(tbb::this_task_arena::max_concurrency());
    // OpenEXR takes memory by a header's size before that size can be read.
    static std::once_flag limited;
    std::call_once(limited, [] {
      Imf::Header::setMaxImageSize(limits::image_side, limits::image_side);
      Imf::Header::setMaxTileSize(limits::image_side / 16, limits::image_side / 16);
    });
    Imf::StdISStream stream;
    stream.str(std::string(bytes));
    Imf::InputFile file(stream);
    return read_exr_pixels(file, name);
  } catch (const Iex::BaseExc& error) {
    fail("{}: damaged EXR: {}", name, error.what());
  }
}

}  // namespace cutrace
