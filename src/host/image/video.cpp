#include "host/image/video.h"

#include <iterator>
#include <sstream>

#include "host/image/formats.h"
#include "host/image/screen.h"
#include "host/image/video_check.h"
#include "host/system/scoped_timer.h"
#include "host/system/usage_error.h"

namespace cutrace {
namespace {

/// The options for BT.709 in 4:2:0. That needs even sides, so an odd side repeats its last pixel.
std::string yuv_options(const VideoShape& shape) {
  return fmt::format(
      "-vf pad={}:{},fillborders=right={}:bottom={}:mode=smear,"
      "scale=out_color_matrix=bt709:out_range=tv:flags=bicubic+accurate_rnd,format={},"
      "setparams=colorspace=bt709:color_primaries=bt709:color_trc=bt709:range=tv "
      "-colorspace bt709 -color_primaries bt709 -color_trc bt709 -color_range tv",
      shape.width + shape.width % 2, shape.height + shape.height % 2, shape.width % 2, shape.height % 2,
      shape.alpha ? "yuva420p" : "yuv420p");
}

std::string encoder_options(Format format, const VideoShape& shape) {
  if (format == Format::mp4) {
    return yuv_options(shape) + " -c:v libx264 -preset veryfast -crf 16 -movflags +faststart -f mp4";
  }
  if (format == Format::webm) {
    return yuv_options(shape) + " -c:v libvpx-vp9 -crf 20 -b:v 0 -deadline good -cpu-used 5 -row-mt 1 -f webm";
  }
  // Each frame has its own palette, since one for all would keep the whole video in memory.
  return fmt::format(
      "-vf {}split[a][b];[a]palettegen=stats_mode=single[p];[b][p]paletteuse=new=1:dither=bayer:bayer_scale=5 -f gif",
      shape.fps > fastest_gif ? fmt::format("fps={},", fastest_gif) : "");
}

/// Only the program's own options are split at spaces. The name of the target is added whole.
std::vector<std::string> ffmpeg_arguments(Format format, const VideoShape& shape, const std::string& target) {
  std::istringstream words(fmt::format(
      "-nostdin -xerror -abort_on empty_output -y -f rawvideo -pixel_format {} -video_size {}x{} -framerate {} -i "
      "pipe:0 "
      "-fflags +bitexact {}",
      shape.alpha ? "rgba" : "rgb24", shape.width, shape.height, shape.fps, encoder_options(format, shape)));
  std::vector<std::string> arguments(std::istream_iterator<std::string>(words), {});
  arguments.push_back("file:" + target);
  return arguments;
}

}  // namespace

VideoFile::VideoFile(const std::filesystem::path& file, const VideoShape& shape, const SaveOptions& options)
    : format_(format_of(file)),
      options_(options),
      channels_(shape.alpha ? 4 : 3),
      bytes_(std::size_t{1} * shape.width * shape.height * channels_),
      output_(file) {
  const ScopedTimer timer("start ffmpeg");
  if (is_stream(file)) fail_usage("{}: a video must go to a regular file", file.string());
  const std::vector<std::string> arguments = ffmpeg_arguments(format_, shape, output_.draft_name());
  Ffmpeg trial(arguments, file.string());
  trial.feed(bytes_);
  trial.finish();
  std::filesystem::resize_file(output_.draft_name(), 0);  // The trial must not pass for the video.
  ffmpeg_.emplace(arguments, file.string());
}

void VideoFile::add(const Picture& frame) {
  const ScopedTimer timer("write");
  to_screen(frame, options_, channels_, bytes_);
  ffmpeg_->feed(bytes_);
}

void VideoFile::finish() {
  ffmpeg_->finish();
  if (!is_whole_video(output_.draft_name(), format_)) ffmpeg_->refuse("the video is empty or cut short");
  output_.commit();
}

}  // namespace cutrace
