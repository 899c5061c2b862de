// A model's folder in a data set. A hidden record in it says whose it is, and what its views were made from.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "host/job/dataset/dataset_job.h"
#include "host/job/dataset/model_record.h"

namespace cutrace {

inline constexpr std::string_view report_name = "report.jsonl";
inline constexpr std::string_view model_record_name = ".cutrace.json";
inline constexpr std::string_view transforms_name = "transforms.json";
inline constexpr std::string_view mesh_name = "mesh.ply";

/// The names of the files in a finished model's folder.
std::set<std::string> model_file_names(const DatasetJob& job);

class ModelFolder {
 public:
  /// The folder that the model has, or else one that is free, which stays so until `begin`. It is never reached through
  /// a link, holds nothing of the user's, and lies in no other model's. Nothing if all its names are taken.
  static std::optional<ModelFolder> find(const std::filesystem::path& data_set, const ModelEntry& model);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

  /// What an earlier run left, if it was finished or not.
  [[nodiscard]] const std::optional<ModelRecord>& record() const { return record_; }

  /// Whether the record is of these settings, and of the model's files as they are now.
  [[nodiscard]] bool is_current(std::uint64_t settings) const;

  [[nodiscard]] bool holds(const std::set<std::string>& names) const;

  /// Removes older views, transforms.json first, and stores the record. False if another run took the folder meanwhile.
  [[nodiscard]] bool begin(const ModelRecord& record) const;

 private:
  ModelFolder(const std::filesystem::path& data_set, std::string name, std::string model_path);

  std::string name_;
  std::filesystem::path path_;
  std::string model_path_;
  std::optional<ModelRecord> record_;
};

}  // namespace cutrace
