#include "cutrace/save.h"

#include <deque>

#include "host/image/encoders.h"
#include "host/image/formats.h"
#include "host/image/mark.h"
#include "host/image/picture_files.h"
#include "host/image/screen.h"
#include "host/system/output_file.h"
#include "host/system/scoped_timer.h"
#include "host/system/usage_error.h"

namespace cutrace {
namespace {

/// An EXR file beside an image, for an AOV that the image cannot hold.
struct Sidecar {
  std::filesystem::path file;
  AovSet content;
};

std::vector<Sidecar> sidecars(const std::filesystem::path& file, const AovSet& aovs) {
  std::vector<Sidecar> list;
  if (format_of(file) == Format::exr || is_stream(file)) return list;
  const auto add = [&](const char* ending, const AovSet& content) {
    if (content.any()) list.push_back({std::filesystem::path(file).replace_extension(ending), content});
  };
  add(".depth.exr", {.depth = aovs.depth});
  add(".normal.exr", {.normal = aovs.normal});
  add(".albedo.exr", {.albedo = aovs.albedo});
  add(".id.exr", {.id = aovs.id});
  return list;
}

Image over_background(Image image, const glm::vec3& background) {
  for (glm::vec4& pixel : image.pixels) pixel += glm::vec4(background, 1) * (1 - pixel.a);
  return image;
}

std::string encode(const Picture& picture, Format format, const SaveOptions& options) {
  const ScopedTimer timer("encode");
  if (format == Format::png) return encode_png(picture, options);
  if (format == Format::jpg) return encode_jpg(picture, options);
  const Image flat = options.background ? over_background(picture.color, *options.background) : Image{};
  const Image& color = options.background ? flat : picture.color;
  if (format == Format::hdr) return encode_hdr(color);
  return encode_exr(&color, keeps_alpha(picture, options), picture.aovs, picture.aov_set, options.half);
}

void check_picture(const Picture& picture, const std::filesystem::path& file) {
  const Image& color = picture.color;
  const auto whole = [&](const auto& raster) {
    return raster.width == color.width && raster.pixels.size() == std::size_t{1} * color.width * color.height;
  };
  if (color.width < 1 || color.height < 1 || !whole(color) || (picture.aov_set.any() && !whole(picture.aovs))) {
    fail_usage("{}: the picture lacks some of its {}x{} pixels", file.string(), color.width, color.height);
  }
  if (is_video(format_of(file))) fail_usage("{}: one picture cannot be saved as a video", file.string());
}

}  // namespace

std::vector<std::filesystem::path> picture_files(const std::filesystem::path& file, const AovSet& aovs) {
  std::vector<std::filesystem::path> files{file};
  for (const Sidecar& sidecar : sidecars(file, aovs)) files.push_back(sidecar.file);
  return files;
}

void save(const Picture& picture, const std::filesystem::path& file, const SaveOptions& options) {
  const ScopedTimer timer("write");
  check_picture(picture, file);
  check_format(file, picture.color.width, picture.color.height, keeps_alpha(picture, options));
  std::deque<OutputFile> outputs;
  const auto write = [&, mark = options.mark && format_of(file) == Format::png](const auto& name, std::string bytes) {
    outputs.emplace_back(name).write(mark ? with_mark(std::move(bytes)) : std::move(bytes));
  };
  write(file, encode(picture, format_of(file), options));
  for (const Sidecar& sidecar : sidecars(file, picture.aov_set)) {
    write(sidecar.file, encode_exr(nullptr, false, picture.aovs, sidecar.content, options.half));
  }
  // None appears before all are written, and the image comes last, so whoever sees it finds its AOVs.
  for (auto output = outputs.rbegin(); output != outputs.rend(); ++output) output->commit();
}

}  // namespace cutrace
