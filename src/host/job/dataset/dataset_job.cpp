#include "host/job/dataset/dataset_job.h"

#include <fmt/core.h>

#include <algorithm>

#include "host/import/words.h"

namespace cutrace {

std::optional<std::size_t> model_format(std::string_view extension) {
  const std::string name = lower_case(extension);
  const auto* found = std::ranges::find(model_formats, name == "glb" ? "gltf" : name);
  return found != model_formats.end() ? std::optional(found - model_formats.begin()) : std::nullopt;
}

std::optional<UpAxis> ModelSetup::up_of(const std::filesystem::path& file) const {
  const std::optional<std::size_t> format =
      file.has_extension() ? model_format(file.extension().native().substr(1)) : std::nullopt;
  return format && up_by_format[*format] ? up_by_format[*format] : up;
}

std::vector<DatasetFrame> plan_frames(const DatasetJob& job, std::string_view name, double duration) {
  std::vector<DatasetFrame> frames;
  frames.reserve(job.frame_count());
  for (const Viewpoint& viewpoint : plan_viewpoints(job.views, name, job.aspect(), job.render.seed, duration)) {
    for (int draw = 0; draw < job.lighting.draws; ++draw) {
      const auto frame = static_cast<int>(frames.size());
      frames.push_back({viewpoint, plan_lighting(job.lighting, name, frame, viewpoint.to_world[2], job.render.seed)});
    }
  }
  return frames;
}

std::string view_file_name(int view, std::string_view ending) { return fmt::format("{:03}{}", view, ending); }

std::string DatasetJob::view_name(int view) const { return view_file_name(view, ending); }

bool DatasetJob::lists(std::uint64_t place) const { return std::ranges::binary_search(listed, place); }

void DatasetStats::add(const DatasetStats& more) {
  load_seconds += more.load_seconds;
  build_seconds += more.build_seconds;
  sample_seconds += more.sample_seconds;
  write_seconds += more.write_seconds;
  gpu_seconds += more.gpu_seconds;
  samples += more.samples;
  views += more.views;
  rays += more.rays;
  devices += more.devices;
}

}  // namespace cutrace
