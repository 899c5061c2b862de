#include <fmt/core.h>

#include <algorithm>
#include <future>
#include <nlohmann/json.hpp>

#include "host/cli/commands.h"
#include "host/cli/console.h"
#include "host/cli/dataset_options.h"
#include "host/cli/dataset_presets.h"
#include "host/cli/interruption.h"
#include "host/job/dataset/file_state.h"
#include "host/job/dataset/folder_search.h"
#include "host/job/dataset/work_list.h"
#include "host/job/output_check.h"
#include "host/system/fail.h"
#include "host/system/output_file.h"
#include "host/system/scoped_timer.h"

namespace cutrace {
namespace {

void report_model(Console& console, const ModelOutcome& outcome, const ModelCounts& counts) {
  if (outcome.status == ModelStatus::kept) return;
  for (const std::string& warning : outcome.warnings) console.warn(warning);
  if (outcome.status >= ModelStatus::failed) console.error(outcome.message);
  if (outcome.status == ModelStatus::replaced && counts.replaced == 1) {
    console.warn(
        fmt::format("{} was made with other settings or from other files, or is damaged, and is rendered again. "
                    "So is any other such model",
                    outcome.name));
  }
}

/// Prints the summary of a run, and returns its exit status.
int report_dataset(Console& console, const DatasetJob& job, const ModelCounts& counts, double seconds) {
  if (counts.ended() < counts.listed) {
    console.error(fmt::format("{}: {} of {} are done, and the same command goes on from there",
                              GentleStop::asked() ? "interrupted" : "a device no longer works", counts.ended(),
                              counted(counts.listed, "model")));
    return GentleStop::asked() ? exit_interrupted : exit_failed;
  }
  if (counts.kept > 0) console.note(fmt::format("Kept {} from an earlier run", counted(counts.kept, "model")));
  if (counts.rendered > 0) {
    console.note(fmt::format("Wrote {}: {} in {}", job.folder.string(), counted(counts.rendered, "model"),
                             format_seconds(seconds)));
  }
  if (counts.failed == 0) return exit_done;
  console.error(fmt::format("{} of {} failed: see {}", counts.failed, counted(counts.listed, "model"),
                            (job.folder / report_name).string()));
  return exit_failed;
}

std::string dataset_stats_json(const Devices& devices, const ModelCounts& counts, const DatasetStats& stats,
                               double seconds) {
  const nlohmann::ordered_json json{{"device", devices.ids()},
                                    {"device_name", devices.names()},
                                    {"devices", stats.devices},
                                    {"models", counts.listed},
                                    {"rendered", counts.rendered},
                                    {"kept", counts.kept},
                                    {"failed", counts.failed},
                                    {"views", stats.views},
                                    {"samples", stats.samples / std::max(static_cast<double>(stats.views), 1.0)},
                                    {"rays", stats.rays},
                                    {"load_seconds", stats.load_seconds},
                                    {"build_seconds", stats.build_seconds},
                                    {"render_seconds", seconds},
                                    {"sample_seconds", stats.sample_seconds / stats.devices},
                                    {"write_seconds", stats.write_seconds},
                                    {"gpu_seconds", stats.gpu_seconds},
                                    {"gpu_busy_share", stats.gpu_seconds / stats.devices / seconds}};
  return json.dump(2) + "\n";
}

void check_stats_file(const Arguments& arguments, const DatasetJob& job, const std::vector<ModelEntry>& models) {
  std::vector<std::filesystem::path> inputs;
  inputs.reserve(models.size());
  for (const ModelEntry& model : models) inputs.emplace_back(model.file);
  for (const char* option : {"list", "cameras", "environment"}) {
    std::ranges::copy(arguments.all(option), std::back_inserter(inputs));
  }
  const std::filesystem::path stats = *arguments.text("stats");
  std::error_code ignored;  // check_outputs reports a folder that cannot be made.
  create_directories(job.folder, ignored);
  check_outputs(std::vector<std::filesystem::path>{job.folder / report_name, stats}, inputs);
  // Which files the models read is not known until all are loaded, so only earlier statistics are replaced.
  const std::string older = is_stream(stats) ? "" : file_start(stats, 4096);
  if (!older.empty() && older.find("\"render_seconds\"") == std::string::npos) {
    fail("{}: it holds no earlier statistics, and would be lost: remove it, or name another output", stats.string());
  }
}

/// Refuses to mix settings, and returns the models of this run's shard. It changes nothing.
std::vector<ModelEntry> choose_models(const Arguments& arguments, const StoredOptions& stored,
                                      const SettingsHash& settings, DatasetJob& job) {
  const Shard shard = read_shard(arguments);
  const std::vector<ModelEntry> all = read_dataset_models(arguments);
  std::ranges::transform(all, std::back_inserter(job.listed), &ModelEntry::place);
  std::ranges::sort(job.listed);
  std::vector<ModelEntry> own = take_shard(all, shard);
  // A shard that has the data set's settings leaves the other models to the other shards.
  if (stored.begun && !job.replace)
    refuse_other_settings(job, settings, settings.value() == stored.settings ? own : all);
  return own;
}

int run_dataset(const CommandHooks& hooks, const Arguments& given, Console& console) {
  const Arguments arguments = with_preset(given);
  StoredOptions stored = read_dataset_options(arguments);
  DatasetJob job = read_dataset_job(arguments, stored, [&](const std::string& warning) { console.warn(warning); });
  auto opening = std::async(std::launch::async, hooks.open_dataset_devices, arguments.text("device").value_or("auto"));
  const SettingsHash settings(job);
  std::vector<ModelEntry> models = choose_models(arguments, stored, settings, job);
  // Taking a damaged sky out of the folder later would change the settings. An earlier run with these has looked.
  if (settings.value() != stored.settings) job.lighting.skies->read_folder();
  const Devices devices = opening.get();
  for (const std::string& warning : devices.warnings) console.warn(warning);
  if (arguments.has("stats")) check_stats_file(arguments, job, models);
  WorkList work_list(job.folder, std::move(models), std::bind_front(report_model, std::ref(console)));
  if (stored.settings == 0 || job.replace) stored.settings = settings.value();
  if (settings.value() != stored.settings) {
    console.warn(fmt::format("{} was begun with other settings than this run's", job.folder.string()));
  }
  write_stored_options(job.folder, stored);
  const GentleStop stop;
  console.note(fmt::format("Rendering {} of {}, {}x{} at {} on {} ({})",
                           job.planner ? "the planned views" : counted(job.frame_count(), "view"),
                           counted(work_list.counts().listed, "model"), job.film.width, job.film.height,
                           counted(job.film.spp, "sample"), devices.ids(), devices.names()));

  job.render.progress = [&](double fraction) {
    const ModelCounts counts = work_list.counts();
    console.progress((counts.ended() + fraction) / std::max(counts.listed, 1));
    return !GentleStop::asked();
  };
  const ScopedTimer timer("data set");
  const DatasetStats stats = hooks.render_dataset(job, devices, work_list.queue());
  const double seconds = timer.seconds();
  work_list.close();
  if (arguments.has("stats"))
    write_file(*arguments.text("stats"), dataset_stats_json(devices, work_list.counts(), stats, seconds));
  return report_dataset(console, job, work_list.counts(), seconds);
}

}  // namespace

Command dataset_command(const CommandHooks& hooks) {
  return {.name = "dataset",
          .operands = "MODEL... -o DIR",
          .summary = "Render many views of each of many models, or of all in a folder, with their cameras",
          .groups = dataset_options(),
          .examples =
              {"cutrace dataset models/ -o views --preset trellis --device cuda:all",
               "cutrace dataset models/ -o views --environment skies/ --lightings 4 --aov albedo,metallic,roughness",
               "cutrace dataset --list models.txt -o views --layout ring --aov depth,normal --shard 0/8",
               "cutrace dataset chair.glb -o views --cameras transforms.json"},
          .run = std::bind_front(run_dataset, hooks)};
}

}  // namespace cutrace
