#include "host/job/dataset/dataset_job.h"

#include <fmt/core.h>

#include <algorithm>

#include "host/render/identity.h"

namespace cutrace {
namespace {

template <class T>
std::string_view bytes_in(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

/// `sky` has the pixels of an environment that is a file.
std::uint64_t hash_settings(const DatasetJob& job, const std::filesystem::path& root, const Image& sky) {
  const ViewPlan& views = job.views;
  Fingerprint hash;
  hash.add(dataset_format);
  add_picture_settings(hash, job.film, job.render);
  add_file_settings(hash, job.save);
  hash.add_bytes(job.ending)
      .add(job.setup.up ? static_cast<int>(*job.setup.up) : -1, job.setup.mesh)
      .add_bytes(root.native())
      .add(views.count, views.layout, views.random_turn)
      .add_bytes(bytes_in(views.given));
  for (const std::optional<Interval>& range : {views.elevation, views.distance, std::optional(views.fov)}) {
    hash.add(range.has_value(), range ? range->least : 0, range ? range->most : 0);
  }
  if (!job.setup.environment) return hash.value();
  const auto* radiance = std::get_if<glm::dvec3>(&*job.setup.environment);
  return (radiance != nullptr ? hash.add(radiance->r, radiance->g, radiance->b) : hash.add_bytes(bytes_in(sky.pixels)))
      .value();
}

}  // namespace

std::string view_file_name(int view, std::string_view ending) { return fmt::format("{:03}{}", view, ending); }

std::string DatasetJob::view_name(int view) const { return view_file_name(view, ending); }

bool DatasetJob::lists(std::uint64_t place) const { return std::ranges::binary_search(listed, place); }

SettingsHash dataset_fingerprint(const DatasetJob& job, std::vector<std::string>* warnings) {
  const auto* file = job.setup.environment ? std::get_if<std::filesystem::path>(&*job.setup.environment) : nullptr;
  const Image sky = file != nullptr ? std::get<ImageSky>(load_environment(*file, warnings)).image : Image();
  return {hash_settings(job, {}, sky), hash_settings(job, job.setup.root, sky)};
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
