#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "host/job/dataset/dataset_job.h"
#include "host/job/dataset/folder_search.h"
#include "host/job/dataset/loader.h"
#include "host/job/dataset/migration.h"

namespace cutrace {

/// A model on its way to a device.
struct PreparedModel {
  ModelOutcome outcome;  ///< Final if the model is kept or has failed, and then the rest is empty.
  std::optional<ModelFolder> folder;
  Descriptor lock;
  ModelRecord record;
  std::vector<DatasetFrame> frames;
  LoadedModel loaded;

  /// Adds a warning to the outcome and the record.
  void warn(const std::string& cause);
};

/// All that happens to a model before its first ray. It is tied to the thread that uses it.
class ModelPreparer {
 public:
  ModelPreparer(const DatasetJob& job, const SettingsHash& settings, FolderSearch& search, Migration& migration,
                BvhLayout layout, int threads);

  /// Finds the model's folder and, unless it is finished, loads the model, and locks and clears the folder. Returns
  /// nothing once `go_on` is false.
  std::optional<PreparedModel> prepare(const ModelEntry& model, const std::function<bool()>& go_on);

 private:
  /// One model, and what is known of it so far.
  struct Candidate {
    const ModelEntry& model;
    SourceReader reader;
    ModelPlan plan;
    std::optional<LoadedModel> loaded;
  };

  std::optional<PreparedModel> settle(const ModelEntry& model, const std::function<bool()>& go_on);
  [[nodiscard]] std::optional<ModelRecord> kept_record(const ModelFolder& folder, Candidate& candidate) const;
  [[nodiscard]] ModelRecord new_record(const Candidate& candidate, ModelSources sources,
                                       std::vector<std::string> repairs, std::vector<std::string> warnings) const;
  [[nodiscard]] PreparedModel begin(const ModelFolder& folder, Descriptor lock, Candidate& candidate) const;

  const DatasetJob& job_;
  const SettingsHash& settings_;
  FolderSearch& search_;
  Migration& migration_;
  ModelFiles files_;  // It has the count of the current model's views.
  LoadRequest request_;
  Worker loader_;
};

}  // namespace cutrace
