#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "host/job/dataset/dataset_job.h"
#include "host/job/dataset/loader.h"

namespace cutrace {

/// A model on its way to a device.
struct PreparedModel {
  ModelOutcome outcome;  ///< Final if the model is kept or has failed.
  std::filesystem::path folder;
  std::vector<Viewpoint> viewpoints;
  LoadedModel loaded;
};

/// All that happens to a model before its first ray. It is tied to the thread that uses it.
class ModelPreparer {
 public:
  ModelPreparer(const DatasetJob& job, std::uint64_t settings, BvhLayout layout, int threads);

  /// Finds the model's folder and, unless it is finished, loads the model and clears the folder. Returns nothing once
  /// `go_on` is false.
  std::optional<PreparedModel> prepare(const ModelEntry& model, const std::function<bool()>& go_on);

 private:
  const DatasetJob& job_;
  std::uint64_t settings_;
  std::set<std::string> file_names_;
  LoadRequest request_;
  Worker loader_;
};

}  // namespace cutrace
