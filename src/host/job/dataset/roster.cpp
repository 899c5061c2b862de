#include "host/job/dataset/roster.h"

namespace cutrace {

Roster::Roster(const std::filesystem::path& data_set, std::vector<ModelEntry> models, Listener hear)
    : report_(data_set),
      models_(std::move(models)),
      hear_(std::move(hear)),
      counts_{static_cast<int>(models_.size())} {}

ModelQueue Roster::queue() {
  const auto done = [this](const ModelOutcome& outcome) {
    const std::scoped_lock lock(report_mutex_);
    report_.add(outcome);
    count(outcome);
  };
  return {[this] { return next(); }, done};
}

ModelCounts Roster::counts() {
  const std::scoped_lock lock(counts_mutex_);
  return counts_;
}

std::optional<ModelEntry> Roster::next() {
  // The first time, the device may have been at fault.
  constexpr int most_device_failures = 2;
  for (std::size_t index = handed_out_++; index < models_.size(); index = handed_out_++) {
    const ModelEntry& model = models_[index];
    if (report_.device_failures(model) < most_device_failures) return model;
    count({.model = model,
           .message = model.file + ": it brought a device down twice; to try again, remove its line from the report"});
  }
  return std::nullopt;
}

void Roster::count(const ModelOutcome& outcome) {
  const std::scoped_lock lock(counts_mutex_);
  const ModelStatus status = outcome.status;
  ++(status >= ModelStatus::failed ? counts_.failed : status == ModelStatus::kept ? counts_.kept : counts_.rendered);
  if (status == ModelStatus::replaced) ++counts_.replaced;
  hear_(outcome, counts_);
}

}  // namespace cutrace
