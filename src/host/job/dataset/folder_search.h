// Which folder of a data set is a model's. It is never reached through a link, and lies in no other model's.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "host/job/dataset/model_folder.h"
#include "host/job/dataset/settings_hash.h"

namespace cutrace {

/// Several threads may use one. It writes nothing.
class FolderSearch {
 public:
  using Filter = std::function<bool(const ModelFolder&)>;

  explicit FolderSearch(const DatasetJob& job) : job_(job) {}

  /// The folder that the model has, among those that pass the filter. That is one of a model with the same file name
  /// and content, or else of the model that was last at this path, or else one that has lost its record.
  std::optional<ModelFolder> find(const ModelEntry& model, SourceReader& reader, const Filter& filter);

  /// A folder for a model that has none. `content` is ModelSources::content.
  [[nodiscard]] std::optional<ModelFolder> find_free(const ModelEntry& model, std::uint64_t content) const;

 private:
  /// The folders whose names differ only in their suffixes. There may be a hundred thousand.
  struct Namesakes {
    std::vector<std::string> unread;
    std::multimap<std::uint64_t, std::string> by_place;
    std::multimap<std::uint64_t, std::string> by_content;
    std::map<std::uint64_t, std::set<std::vector<std::string>>> source_lists;  // By ModelSources::own_content.
    std::multimap<std::string, std::string> by_reversed_old_path;
  };

  [[nodiscard]] std::optional<ModelFolder> open(const std::string& name) const;
  const Namesakes& namesakes(const std::filesystem::path& stem);
  std::vector<std::string> likely_namesakes(const ModelEntry& model, SourceReader& reader);
  [[nodiscard]] bool is_same_model(const ModelRecord& record, const ModelEntry& model, SourceReader& reader) const;

  const DatasetJob& job_;
  std::mutex mutex_;
  std::map<std::filesystem::path, std::map<std::string, Namesakes>> listings_;  // By parent folder, and then by stem.
};

/// Whether the folder is finished, and its record is of other settings.
bool has_other_settings(const ModelFolder& folder, const SettingsHash& settings, const ModelPlan& plan);

/// Throws Error if a model is finished with other settings than the job's.
void refuse_other_settings(const DatasetJob& job, const SettingsHash& settings, const std::vector<ModelEntry>& models);

/// Calls `visit` with each folder of the data set that has a record and is finished, until it returns false.
void visit_finished_models(const std::filesystem::path& data_set, const std::function<bool(const ModelFolder&)>& visit);

/// The record of any finished model in the data set.
std::optional<ModelRecord> any_finished_model(const std::filesystem::path& data_set);

}  // namespace cutrace
