#include "host/mpi/shared_models.h"

#include "host/job/dataset/pipeline.h"
#include "host/job/dataset/settings_hash.h"
#include "host/mpi/requests.h"
#include "host/system/fail.h"
#include "host/system/together.h"

namespace cutrace {

CUTRACE_MEMBERS(ModelEntry, file, path, name, lost_name, tail, problem)
CUTRACE_MEMBERS(ModelOutcome, model, status, name, message, repairs, warnings, seconds, figures)

namespace {

/// Answers another rank. It sends an outcome, or its figures at the end, or neither to ask for a model.
DatasetStats serve_worker(const Channel& channel, const DatasetJob& job, const ModelQueue& queue) {
  while (true) {
    std::optional<ModelOutcome> outcome;
    std::optional<DatasetStats> stats;
    channel.receive(outcome, stats);
    if (stats) return *stats;
    if (outcome) {
      queue.done(*outcome);
    } else {
      channel.send(job.render.progress(0) ? queue.next() : std::nullopt);
    }
  }
}

}  // namespace

DatasetStats lead_models(World& world, const DatasetJob& job, const Devices& devices, const ModelQueue& queue) {
  request_of_all(world, Request::render_models);
  const std::uint64_t settings = SettingsHash(job).value();
  for (int rank = 1; rank < world.size(); ++rank) control_channel(world, rank).send(settings, job.listed);
  std::vector<DatasetStats> parts(world.size());
  run_together(parts.size(), [&](std::size_t rank) {
    world.or_abort([&] {
      parts[rank] = rank == 0 ? render_models(job, devices, queue)
                              : serve_worker(control_channel(world, static_cast<int>(rank)), job, queue);
    });
  });
  DatasetStats stats;
  for (const DatasetStats& part : parts) stats.add(part);
  return stats;
}

void work_on_models(World& world, DatasetJob job, const Devices& devices) {
  const Channel channel = control_channel(world, 0);
  std::uint64_t settings = 0;
  channel.receive(settings, job.listed);
  if (settings != SettingsHash(job).value()) {
    fail("{}: this rank sees other files than rank 0, and would render with other settings", job.folder.string());
  }
  const std::optional<ModelOutcome> no_outcome;
  const std::optional<DatasetStats> no_stats;
  std::mutex turn;
  const auto next = [&] {
    const std::scoped_lock lock(turn);
    std::optional<ModelEntry> model;
    channel.send(no_outcome, no_stats);
    channel.receive(model);
    return model;
  };
  const auto done = [&](const ModelOutcome& outcome) {
    const std::scoped_lock lock(turn);
    channel.send(std::optional(outcome), no_stats);
  };
  channel.send(no_outcome, std::optional(render_models(job, devices, {next, done})));
}

}  // namespace cutrace
