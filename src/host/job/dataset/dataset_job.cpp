#include "host/job/dataset/dataset_job.h"

#include <fmt/core.h>

#include <algorithm>

#include "host/image/aov_files.h"
#include "host/import/words.h"
#include "host/system/usage_error.h"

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

void check_views(const DatasetJob& job, const ViewPlan& views) {
  if (std::int64_t{views.count} * job.lighting.draws > most_views)
    fail_usage("a model may have {} frames, not {} views x {} lightings", most_views, views.count, job.lighting.draws);
  // No point of the unit cube is farther than 1 from the origin, and no coordinate is above a half.
  const AovSet& aovs = job.render.aovs;
  const double needed = aovs.depth ? farthest_camera(views, job.aspect()) + 1 : (aovs.position ? 1.001 : 0);
  if (job.save.aov_format == AovFormat::png && needed > png_depth_limit(job.save)) {
    fail_usage(
        "a PNG holds lengths up to {:g}, and these views need {:.4g}: give a larger --depth-unit or another "
        "--aov-format",
        png_depth_limit(job.save), needed);
  }
}

std::vector<DatasetFrame> plan_frames(const DatasetJob& job, const ModelPlan& plan, std::string_view name,
                                      double duration) {
  std::vector<DatasetFrame> frames;
  frames.reserve(plan.views.count * job.lighting.draws);
  for (const Viewpoint& viewpoint : plan_viewpoints(plan.views, name, job.aspect(), job.render.seed, duration)) {
    for (int draw = 0; draw < job.lighting.draws; ++draw) {
      const auto frame = static_cast<int>(frames.size());
      frames.push_back({viewpoint, plan_lighting(job.lighting, name, frame, viewpoint.to_world[2], job.render.seed)});
      if (plan.skies.empty()) continue;
      const FrameLighting& chosen = plan.skies[frame / job.lighting.draws];
      frames.back().lighting.sky = chosen.sky;
      frames.back().lighting.rotate = chosen.rotate;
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
