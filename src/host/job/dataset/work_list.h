#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <vector>

#include "host/job/dataset/report.h"

namespace cutrace {

struct ModelCounts {
  int listed = 0;
  int rendered = 0;
  int replaced = 0;  ///< These count as rendered too.
  int kept = 0;
  int failed = 0;

  [[nodiscard]] int ended() const { return rendered + kept + failed; }
};

/// Hands out the models of a run, and enters each outcome in the report. Several threads may use one.
class WorkList {
 public:
  /// `listener` gets each outcome, one at a time, with the counts that include it.
  using Listener = std::function<void(const ModelOutcome&, const ModelCounts&)>;

  WorkList(const std::filesystem::path& data_set, std::vector<ModelEntry> models, Listener listener);

  [[nodiscard]] ModelQueue queue();

  [[nodiscard]] ModelCounts counts();

  /// Leaves the report with one line for each model.
  void close() const { report_.tidy(); }

 private:
  std::optional<ModelEntry> next();
  void count(const ModelOutcome& outcome);

  Report report_;
  std::vector<ModelEntry> models_;
  std::atomic<std::size_t> handed_out_ = 0;
  Listener listener_;
  std::mutex report_mutex_;
  std::mutex counts_mutex_;
  ModelCounts counts_;
};

}  // namespace cutrace
