#include "host/job/output_choice.h"

#include <fmt/core.h>

#include "host/image/mark.h"

namespace cutrace {
namespace {

/// The first of the job's pictures that would replace a file that cutrace did not write.
std::optional<std::filesystem::path> first_foreign_file(const RenderJob& job, const Scene& scene) {
  for (const std::filesystem::path& file : plan_job(job, scene).outputs) {
    std::error_code absent;
    if (file != job.checkpoint && exists(symlink_status(file, absent)) && !has_mark(file)) return file;
  }
  return std::nullopt;
}

}  // namespace

OutputChoice named_output(const std::string& pattern, const RenderJob& job, const Scene& scene) {
  const OutputName name = OutputName::parse(pattern);
  if (!name.numbered() || scene.animation.duration > 0 || job.frames) return {name};
  if (name.digits() == 1) return {OutputName(pattern)};
  return {name, fmt::format("{}: the run of # is a frame's number, and the scene has one frame: writing {}", pattern,
                            name.at(0).string())};
}

OutputChoice default_output(const std::string& stem, RenderJob job, const Scene& scene) {
  const auto foreign_under = [&](const std::string& start) {
    job.output =
        job.frames && job.frames->count() > 1 ? OutputName(start + "-", 4, ".png") : OutputName(start + ".png");
    return first_foreign_file(job, scene);
  };
  const std::optional<std::filesystem::path> spared = foreign_under(stem);
  if (!spared) return {job.output};
  std::string other = stem + ".render";
  for (int number = 2; foreign_under(other); ++number) other = fmt::format("{}.render{}", stem, number);
  return {job.output, fmt::format("{} is not marked as written by cutrace, so it stays: writing {}; -o names any file",
                                  spared->string(), job.output.pattern().string())};
}

}  // namespace cutrace
