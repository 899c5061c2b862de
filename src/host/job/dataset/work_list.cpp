#include "host/job/dataset/work_list.h"

namespace cutrace {

WorkList::WorkList(const std::filesystem::path& data_set, std::vector<ModelEntry> models, Listener listener)
    : report_(data_set),
      models_(std::move(models)),
      listener_(std::move(listener)),
      counts_{static_cast<int>(models_.size())} {}

ModelQueue WorkList::queue() {
  const auto done = [this](const ModelOutcome& outcome) {
    const std::scoped_lock lock(report_mutex_);
    report_.add(outcome);
    count(outcome);
  };
  return {[this] { return next(); }, done};
}

ModelCounts WorkList::counts() {
  const std::scoped_lock lock(counts_mutex_);
  return counts_;
}

std::optional<ModelEntry> WorkList::next() {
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

void WorkList::count(const ModelOutcome& outcome) {
  const std::scoped_lock lock(counts_mutex_);
  const ModelStatus status = outcome.status;
  ++(status >= ModelStatus::failed ? counts_.failed : status == ModelStatus::kept ? counts_.kept : counts_.rendered);
  if (status == ModelStatus::replaced) ++counts_.replaced;
  listener_(outcome, counts_);
}

}  // namespace cutrace
