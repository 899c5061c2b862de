#include "host/job/dataset/settings_hash.h"

#include "host/render/identity.h"

namespace cutrace {
namespace {

/// A setting that release 0.1.0 lacked counts only where it differs from what that release did.
void add_later_settings(Fingerprint& hash, const DatasetJob& job) {
  const auto add_if = [&](bool differs, std::string_view name, auto... values) {
    if (differs) hash.add_bytes(name).add(values...);
  };
  const ModelSetup& setup = job.setup;
  add_if(setup.fbx_axes != FbxAxes::up, "both FBX axes");
  add_if(!setup.two_sided, "culled");
  if (setup.variant) hash.add_bytes("variant").add_bytes(*setup.variant);
  add_if(setup.pose != ModelPose::rest, "posed by its clip");
  if (setup.clip) hash.add_bytes("clip").add_bytes(*setup.clip);
  add_if(!setup.file_lights, "no lamps of its own");
  for (std::size_t i = 0; i < model_formats.size(); ++i)
    add_if(setup.up_by_format[i].has_value(), model_formats[i], setup.up_by_format[i].value_or(UpAxis::y));
  const ViewPlan& views = job.views;
  add_if(views.ortho_height.has_value(), "orthographic", views.ortho_height.value_or(0));
  add_if(views.time.value_or(0) != 0, "time", views.time.value_or(0));
  add_if(views.animate, "animated");
  const LightingPlan& lighting = job.lighting;
  add_if(lighting.kind != LightingKind::studio || lighting.rotate != 0 || lighting.draws > 1, "lighting", lighting.kind,
         lighting.rotate, lighting.draws);
  const glm::ivec3 splits = job.splits.value_or(glm::ivec3(0));
  add_if(job.splits.has_value(), "splits", splits.x, splits.y, splits.z);
  add_if(job.camera_files, "camera files");
  add_if(job.planner != nullptr, "planned");
}

std::uint64_t hash_settings(const DatasetJob& job, const std::filesystem::path& root) {
  const ViewPlan& views = job.views;
  Fingerprint hash;
  hash.add(1);  // This was the format's version, which is no setting, since older files are migrated.
  add_picture_settings(hash, job.film, job.render);
  add_file_settings(hash, job.save);
  hash.add_bytes(job.ending)
      .add(job.setup.up ? static_cast<int>(*job.setup.up) : -1, job.setup.mesh)
      .add_bytes(root.native())
      .add(views.count, views.layout, views.random_turn);
  add_given_views(hash, views.given);
  for (const std::optional<Interval>& range : {views.elevation, views.distance, std::optional(views.fov)}) {
    hash.add(range.has_value(), range ? range->least : 0, range ? range->most : 0);
  }
  add_later_settings(hash, job);
  job.lighting.skies->add_to(hash);
  return hash.value();
}

}  // namespace

void add_given_views(Fingerprint& hash, const std::vector<Viewpoint>& given) {
  std::string bytes;
  for (const Viewpoint& view : given) {
    bytes.append(reinterpret_cast<const char*>(&view.to_world), sizeof view.to_world);
    bytes.append(reinterpret_cast<const char*>(&view.angle_x), sizeof view.angle_x);
  }
  hash.add_bytes(bytes);
  for (int index = 0; const Viewpoint& view : given) {
    // Release 0.1.0 took a lens that is this near to a plain one for that.
    const bool plain =
        std::max({std::abs(view.shift.x), std::abs(view.shift.y), std::abs(view.pixel_aspect - 1)}) <= 1e-4;
    if (!plain || view.ortho_height || view.time != 0)
      hash.add(index, view.shift.x, view.shift.y, view.pixel_aspect, view.ortho_height.value_or(0), view.time);
    ++index;
  }
}

SettingsHash::SettingsHash(const DatasetJob& job) : job_(job), value_(hash_settings(job, {})) {}

/// Release 0.1.0 hashed the root too. That was one of the folders that held the model.
bool SettingsHash::matches(const ModelRecord& record, std::uint64_t plan) const {
  if (record.settings == value(plan) || plan != 0 || !record.is_old()) return record.settings == value(plan);
  const std::scoped_lock lock(mutex_);
  std::filesystem::path root;
  for (const std::filesystem::path& step : std::filesystem::path(record.old_path).parent_path()) {
    const auto [entry, is_new] = by_root_.try_emplace(root /= step);
    if (is_new) entry->second = hash_settings(job_, root);
    if (entry->second == record.settings) return true;
  }
  return false;
}

}  // namespace cutrace
