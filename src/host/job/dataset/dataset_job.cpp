#include "host/job/dataset/dataset_job.h"

#include <fmt/core.h>

#include "host/render/identity.h"

namespace cutrace {
namespace {

template <class T>
std::string_view bytes_in(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

void add_environment(const EnvironmentChoice& choice, Fingerprint& hash) {
  if (const auto* radiance = std::get_if<glm::dvec3>(&choice)) {
    hash.add(radiance->r, radiance->g, radiance->b);
  } else {
    hash.add_bytes(bytes_in(load_image(std::get<std::filesystem::path>(choice)).pixels));
  }
}

}  // namespace

std::string DatasetJob::view_name(int view) const { return fmt::format("{:03}{}", view, ending); }

std::uint64_t dataset_fingerprint(const DatasetJob& job) {
  const ViewPlan& views = job.views;
  Fingerprint hash;
  hash.add(dataset_format);
  add_picture_settings(hash, job.film, job.render);
  add_file_settings(hash, job.save);
  hash.add_bytes(job.ending)
      .add(job.setup.up ? static_cast<int>(*job.setup.up) : -1, job.setup.mesh)
      .add_bytes(job.setup.root.native())
      .add(views.count, views.layout, views.random_turn)
      .add_bytes(bytes_in(views.given));
  for (const std::optional<Interval>& range : {views.elevation, views.distance, std::optional(views.fov)}) {
    hash.add(range.has_value(), range ? range->least : 0, range ? range->most : 0);
  }
  if (job.setup.environment) add_environment(*job.setup.environment, hash);
  return hash.value();
}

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
