#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <vector>

#include "cutrace/save.h"
#include "host/image/ffmpeg.h"
#include "host/image/formats.h"
#include "host/system/output_file.h"

namespace cutrace {

/// A GIF counts time in hundredths of a second, and browsers take a delay of one for ten. A faster animation loses
/// frames to keep its pace.
inline constexpr double fastest_gif = 50;

struct VideoShape {
  int width = 0;
  int height = 0;
  double fps = 30;
  bool alpha = false;
};

/// An .mp4, .webm or .gif that a browser plays. It appears at `finish`, or not at all. Everything throws Error.
class VideoFile {
 public:
  /// Tries ffmpeg on one frame first, so that a missing or unfit one is found before the render.
  VideoFile(const std::filesystem::path& file, const VideoShape& shape, const SaveOptions& options);

  void add(const Picture& frame);
  void finish();

 private:
  Format format_;
  SaveOptions options_;
  int channels_;
  std::vector<std::uint8_t> bytes_;
  OutputFile output_;
  std::optional<Ffmpeg> ffmpeg_;
};

}  // namespace cutrace
