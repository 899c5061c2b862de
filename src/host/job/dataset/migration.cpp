#include "host/job/dataset/migration.h"

#include <atomic>
#include <nlohmann/json.hpp>

#include "host/image/exr_layers.h"
#include "host/image/picture_files.h"
#include "host/import/up_axis.h"
#include "host/import/words.h"
#include "host/job/dataset/file_state.h"
#include "host/job/dataset/folder_search.h"
#include "host/job/dataset/mesh_ply.h"
#include "host/job/dataset/stored_options.h"
#include "host/job/dataset/transforms_file.h"
#include "host/system/read_file.h"
#include "host/system/thread_count.h"
#include "host/system/together.h"

namespace cutrace {
namespace {

bool has_first_format(const ModelFolder& folder) {
  return folder.is_finished() && folder.record() &&
         file_start(folder.path() / transforms_name, 32).starts_with("{\"cutrace_format\":1,");
}

/// Renames the channels of a frame's AOVs, and gives the frame their paths.
void migrate_aovs(const std::filesystem::path& folder, int view, nlohmann::ordered_json& frame) {
  const std::string layered = view_file_name(view, ".exr");
  for (const auto& [kind, name] : aov_files(view_file_name(view, ".png"), first_aovs, {})) {
    const std::string key = fmt::format("{}_file_path", kind.name);
    if (frame.at("file_path") == layered) {
      if (ends_properly(folder / layered) && has_layers(folder / layered, kind)) frame[key] = layered;
    } else if (is_regular_file(symlink_status(folder / name))) {
      // A file that is cut is named too, so that it is still known for cutrace's own when the model is made again.
      frame[key] = name;
      if (!ends_properly(folder / name)) continue;
      if (const std::optional<std::string> bytes = layers_as_own_file(folder / name, kind))
        write_synced(folder / name, *bytes);
    }
  }
}

/// Format 1 recorded neither the lighting nor the up axis. They are known only if the job has the model's settings, and
/// the axis only if it was not for the model's file to say.
void migrate_model(const ModelFolder& folder, const DatasetJob& job, bool same_settings) {
  nlohmann::ordered_json top =
      nlohmann::ordered_json::parse(read_file(folder.path() / transforms_name), nullptr, false);
  const auto is_frame = [](const nlohmann::ordered_json& frame) { return frame.contains("file_path"); };
  if (!top.contains("frames") || !top["frames"].is_array() || !std::ranges::all_of(top["frames"], is_frame) ||
      !folder.release_files())
    return;
  nlohmann::ordered_json frames = std::move(top["frames"]);
  top.erase("frames");
  for (int view = 0; nlohmann::ordered_json & frame : frames) {
    migrate_aovs(folder.path(), view++, frame);
    frame.update(
        {{"time", 0.0}, {"lighting", same_settings ? lighting_json({job.lighting.skies->choice()}) : nullptr}});
  }
  if (const std::filesystem::path mesh = folder.path() / mesh_name; ends_properly(mesh)) {
    if (const std::optional<std::string> bytes = welded_ply(read_file(mesh))) write_synced(mesh, *bytes);
  }
  const std::string ending = lower_case(std::filesystem::path(folder.record()->model).extension().native());
  const bool known = same_settings && (job.setup.up || (ending != ".fbx" && ending != ".dae"));
  top.update({{"cutrace_format", dataset_format},
              {"up", known ? nlohmann::ordered_json(axis_name(job.setup.up.value_or(UpAxis::y))) : nullptr},
              {"file_lights", true}});
  sync_path(folder.path());
  write_synced(folder.path() / transforms_name, transforms_text(top, frames));
  sync_path(folder.path());
}

}  // namespace

bool Migration::complete(const std::function<bool()>& go_on) {
  const std::scoped_lock lock(mutex_);
  if (done_) return true;
  std::vector<std::string> names;
  visit_finished_models(job_.folder, [&](const ModelFolder& folder) {
    if (has_first_format(folder)) names.push_back(folder.name());
    return go_on();
  });
  std::atomic<std::size_t> next = 0;
  const auto work = [&](std::size_t) {
    for (std::size_t i = next++; i < names.size() && go_on(); i = next++) {
      const std::optional<Descriptor> held = ModelFolder(job_.folder, names[i]).lock(go_on);
      const ModelFolder folder(job_.folder, names[i]);
      if (held && has_first_format(folder)) migrate_model(folder, job_, settings_.matches(*folder.record()));
    }
  };
  run_together(thread_count(), work, [&] { next = names.size(); });
  if (!go_on()) return false;
  store_current_format(job_.folder);
  return done_ = true;
}

}  // namespace cutrace
