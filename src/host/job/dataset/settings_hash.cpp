#include "host/job/dataset/settings_hash.h"

#include "host/render/identity.h"

namespace cutrace {
namespace {

Image sky_of(const DatasetJob& job, std::vector<std::string>* warnings) {
  const auto* file = job.setup.environment ? std::get_if<std::filesystem::path>(&*job.setup.environment) : nullptr;
  return file != nullptr ? std::get<ImageSky>(load_environment(*file, warnings)).image : Image();
}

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
  if (job.setup.fbx_axes != FbxAxes::up) hash.add_bytes("both FBX axes");
  // Release 0.1.0 showed both sides, so it is the lack of that which counts.
  if (!job.setup.two_sided) hash.add_bytes("culled");
  if (job.setup.variant) hash.add_bytes("variant").add_bytes(*job.setup.variant);
  if (job.setup.pose != ModelPose::rest) hash.add_bytes("posed by its clip");
  if (!job.setup.environment) return hash.value();
  const auto* radiance = std::get_if<glm::dvec3>(&*job.setup.environment);
  return (radiance != nullptr ? hash.add(radiance->r, radiance->g, radiance->b) : hash.add_bytes(bytes_in(sky.pixels)))
      .value();
}

}  // namespace

SettingsHash::SettingsHash(const DatasetJob& job, std::vector<std::string>* warnings)
    : job_(job), value_(hash_settings(job, {}, sky_of(job, warnings))) {}

/// Release 0.1.0 hashed the root too. That was one of the folders that held the model.
bool SettingsHash::matches(const ModelRecord& record) const {
  if (record.settings == value_ || !record.is_old()) return record.settings == value_;
  const std::scoped_lock lock(mutex_);
  if (!sky_) sky_ = sky_of(job_, nullptr);
  std::filesystem::path root;
  for (const std::filesystem::path& step : std::filesystem::path(record.old_path).parent_path()) {
    const auto [entry, is_new] = by_root_.try_emplace(root /= step);
    if (is_new) entry->second = hash_settings(job_, root, *sky_);
    if (entry->second == record.settings) return true;
  }
  return false;
}

}  // namespace cutrace
