#pragma once

#include <filesystem>
#include <string>
#include <unordered_map>

#include "host/job/dataset/dataset_job.h"

namespace cutrace {

/// A data set's report.jsonl. Lines are added as models end, so that a kill loses none, and a later line outdates an
/// earlier one. Runs that share the file take turns by a lock on it.
class Report {
 public:
  /// Makes the folder and the file. Throws Error for a file that holds something else.
  explicit Report(const std::filesystem::path& data_set);

  /// How often the model left a device unusable in earlier runs.
  [[nodiscard]] int device_failures(const ModelEntry& model) const;

  /// A model that was kept also keeps its line, if it has one.
  void add(const ModelOutcome& outcome) const;

  /// Drops the lines that are outdated or cut short, and sorts the rest.
  void tidy() const;

 private:
  struct Earlier {
    bool ok = false;
    int device_failures = 0;
  };

  std::filesystem::path file_;
  std::unordered_map<std::string, Earlier> earlier_;
};

}  // namespace cutrace
