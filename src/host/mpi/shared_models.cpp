#include "host/mpi/shared_models.h"

#include "host/job/dataset/pipeline.h"
#include "host/mpi/orders.h"
#include "host/system/together.h"

namespace cutrace {

void transfer(Wire& wire, ModelEntry& model) { wire(model.file, model.path, model.name, model.outranked); }

void transfer(Wire& wire, ModelOutcome& outcome) {
  wire(outcome.model, outcome.status, outcome.name, outcome.message, outcome.repairs, outcome.warnings,
       outcome.seconds);
}

namespace {

/// A helper says an outcome, or its figures at the end, or else neither, which asks for a model.
DatasetStats attend_helper(const Line& line, const DatasetJob& job, const ModelQueue& queue) {
  while (true) {
    std::optional<ModelOutcome> outcome;
    std::optional<DatasetStats> stats;
    line.hear(outcome, stats);
    if (stats) return *stats;
    if (outcome) {
      queue.done(*outcome);
    } else {
      line.say(job.render.progress(0) ? queue.next() : std::nullopt);
    }
  }
}

}  // namespace

DatasetStats lead_models(World& world, const DatasetJob& job, const Devices& devices, const ModelQueue& queue) {
  order_all(world, Order::render_models);
  std::vector<DatasetStats> parts(world.size());
  run_together(parts.size(), [&](std::size_t rank) {
    world.or_abort([&] {
      parts[rank] = rank == 0 ? render_models(job, devices, queue)
                              : attend_helper(order_line(world, static_cast<int>(rank)), job, queue);
    });
  });
  DatasetStats stats;
  for (const DatasetStats& part : parts) stats.add(part);
  return stats;
}

void help_with_models(World& world, const DatasetJob& job, const Devices& devices) {
  const Line line = order_line(world, 0);
  const std::optional<ModelOutcome> no_outcome;
  const std::optional<DatasetStats> no_stats;
  std::mutex turn;
  const auto next = [&] {
    const std::scoped_lock lock(turn);
    std::optional<ModelEntry> model;
    line.say(no_outcome, no_stats);
    line.hear(model);
    return model;
  };
  const auto done = [&](const ModelOutcome& outcome) {
    const std::scoped_lock lock(turn);
    line.say(std::optional(outcome), no_stats);
  };
  line.say(no_outcome, std::optional(render_models(job, devices, {next, done})));
}

}  // namespace cutrace
