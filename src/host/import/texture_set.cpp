#include "host/import/texture_set.h"

#include <tbb/parallel_for.h>

#include <algorithm>

#include "host/import/file_search.h"
#include "host/import/image_file.h"
#include "host/import/words.h"
#include "host/system/read_file.h"

namespace cutrace {
namespace {

/// The normals of a surface lean on average toward +Z, which is blue.
bool looks_like_normals(const Bitmap& bitmap) {
  glm::dvec3 sum(0);
  for (const glm::u8vec4 pixel : bitmap.pixels) sum += glm::dvec3(pixel);
  return sum.z > 1.25 * std::max(sum.x, sum.y);
}

Bitmap normals_from_heights(const Bitmap& heights) {
  // No format says how high white stands above black. As a fraction of the image's width, this suits brick and cloth.
  constexpr float relief = 0.01F;
  const int width = heights.width;
  const int height = heights.height;
  const auto level = [&](int x, int y) {
    const glm::vec3 pixel =
        heights.pixels[static_cast<std::size_t>((y + height) % height) * width + (x + width) % width];
    return (pixel.x + pixel.y + pixel.z) / (3 * 255);
  };
  Bitmap normals{width, height, std::vector<glm::u8vec4>(heights.pixels.size())};
  tbb::parallel_for(0, height, [&](int y) {
    for (int x = 0; x < width; ++x) {
      const glm::vec2 rise(level(x + 1, y) - level(x - 1, y), level(x, y - 1) - level(x, y + 1));
      const glm::vec3 normal = glm::normalize(glm::vec3(-rise * (relief * static_cast<float>(width) / 2), 1));
      normals.pixels[static_cast<std::size_t>(y) * width + x] = glm::u8vec4(normal * 127.5F + 128.0F, 255);
    }
  });
  return normals;
}

}  // namespace

int TextureSet::note_use(int handle, Slot slot) {
  if (handle >= 0) sources_[handle].depth = std::max(sources_[handle].depth, depth_for(slot));
  return handle;
}

int TextureSet::add_file(const std::string& name, const std::filesystem::path& folder, Slot slot) {
  return note_use(find_file(name, folder), slot);
}

int TextureSet::find_file(const std::string& name, const std::filesystem::path& folder) {
  const auto [entry, is_new] = source_by_name_.try_emplace({name, folder}, -1);
  if (!is_new) return entry->second;
  const auto file = find_named_file(name, folder, import_);
  if (!file) {
    import_.warn("{}", import_.search.why_missing("texture", name));
    import_.note_repair("left out the missing texture '{}'", printable(name));
    return -1;
  }
  const auto [known, is_new_file] = source_by_file_.try_emplace(file->lexically_normal());
  if (is_new_file) known->second = append(sources_, {.file = *file});
  return entry->second = known->second;
}

int TextureSet::add_embedded(const std::string& name, std::string_view bytes, Slot slot) {
  const auto [entry, is_new] = source_by_name_.try_emplace({name, {}});
  if (is_new) entry->second = append(sources_, {.name = printable(name), .bytes = bytes});
  return note_use(entry->second, slot);
}

void TextureSet::decode() {
  std::vector<ImageCache::Entry*> bitmaps(sources_.size());
  std::vector<std::string> faults(sources_.size());
  tbb::parallel_for(std::size_t{0}, sources_.size(), [&](std::size_t i) {
    const Source& source = sources_[i];
    try {
      bitmaps[i] = source.file.empty()
                       ? &import_.images->decode(source.bytes, source.name, source.depth)
                       : &import_.images->decode(read_file(source.file), source.file.string(), source.depth);
    } catch (const Error& error) {
      faults[i] = error.what();
    }
  });
  for (std::size_t i = 0; i < sources_.size(); ++i) {
    if (faults[i].empty()) {
      sources_[i].bitmap = append(import_.bitmaps, bitmaps[i]);
    } else {
      import_.warn("cannot use the texture {}", faults[i]);
      import_.note_repair("left out the texture {}", faults[i]);
    }
  }
}

std::uint8_t TextureSet::opacity_channel(int bitmap) const {
  const auto is_clear = [](glm::u8vec4 pixel) { return pixel.w < 255; };
  return std::ranges::any_of(pixels_of(bitmap).pixels, is_clear) ? 3 : 1;
}

bool TextureSet::is_opaque_copy(int opacity, int color) const {
  if (opacity < 0 || color < 0) return false;
  return (opacity == color || pixels_of(opacity).pixels == pixels_of(color).pixels) && opacity_channel(opacity) != 3;
}

int TextureSet::as_normal_map(int bitmap) {
  const auto [entry, is_new] = normal_maps_.try_emplace(bitmap, bitmap);
  if (is_new && !looks_like_normals(pixels_of(bitmap))) entry->second = derive(bitmap, "normals", normals_from_heights);
  return entry->second;
}

int TextureSet::inverted(int bitmap) {
  return derive(bitmap, "negative", [](const Bitmap& source) {
    Bitmap negative{source.width, source.height, source.pixels};
    for (glm::u8vec4& pixel : negative.pixels) pixel = glm::u8vec4(255 - glm::ivec3(pixel), pixel.w);
    return negative;
  });
}

int TextureSet::derive(int bitmap, std::string_view change, const std::function<Bitmap(const Bitmap&)>& make) {
  return append(import_.bitmaps, &import_.images->derive(*import_.bitmaps[bitmap], change, make));
}

}  // namespace cutrace
