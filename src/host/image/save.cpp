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

Image over_background(Image image, const glm::vec3& background) {
  for (glm::vec4& pixel : image.pixels) pixel += glm::vec4(background, 1) * (1 - pixel.a);
  return image;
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

std::string encode_picture(const Picture& picture, Format format, const SaveOptions& options) {
  const ScopedTimer timer("encode");
  if (format == Format::png) return encode_png(picture, options);
  if (format == Format::jpg) return encode_jpg(picture, options);
  const Image flat = options.background ? over_background(picture.color, *options.background) : Image{};
  const Image& color = options.background ? flat : picture.color;
  if (format == Format::hdr) return encode_hdr(color);
  return encode_exr(color, keeps_alpha(picture, options), picture.aovs, options.aov_format ? AovSet{} : picture.aov_set,
                    options.half);
}

std::vector<AovFile> aov_files(const std::filesystem::path& file, const AovSet& aovs, const SaveOptions& options) {
  std::vector<AovFile> list;
  if ((format_of(file) == Format::exr && !options.aov_format) || is_stream(file)) return list;
  const char* ending =
      std::array{"exr", "npy", "png"}.at(static_cast<std::size_t>(options.aov_format.value_or(AovFormat::exr)));
  for (const AovKind& kind : aov_kinds) {
    if (aovs.*kind.wanted)
      list.push_back({kind, std::filesystem::path(file).replace_extension(fmt::format(".{}.{}", kind.name, ending))});
  }
  return list;
}

std::vector<std::filesystem::path> picture_files(const std::filesystem::path& file, const AovSet& aovs,
                                                 const SaveOptions& options) {
  std::vector<std::filesystem::path> files{file};
  for (const AovFile& beside : aov_files(file, aovs, options)) files.push_back(beside.file);
  return files;
}

void save(const Picture& picture, const std::filesystem::path& file, const SaveOptions& options) {
  const ScopedTimer timer("write");
  check_picture(picture, file);
  if (!(options.depth_unit >= 1e-30 && options.depth_unit <= 1e30)) fail_usage("the depth unit must be positive");
  check_format(file, picture.color.width, picture.color.height, keeps_alpha(picture, options));
  std::deque<OutputFile> outputs;
  const auto write = [&, mark = options.mark && format_of(file) == Format::png](const auto& name, std::string bytes) {
    outputs.emplace_back(name).write(mark ? with_mark(std::move(bytes)) : std::move(bytes));
  };
  write(file, encode_picture(picture, format_of(file), options));
  for (const AovFile& beside : aov_files(file, picture.aov_set, options))
    write(beside.file, encode_aov(aov_plane(picture.aovs, beside.kind), options));
  // None appears before all are written, and the image comes last, so whoever sees it finds its AOVs.
  for (auto output = outputs.rbegin(); output != outputs.rend(); ++output) output->commit();
}

}  // namespace cutrace
