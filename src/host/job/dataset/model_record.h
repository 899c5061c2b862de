#pragma once

#include <cstdint>
#include <filesystem>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "host/job/dataset/dataset_job.h"
#include "host/job/dataset/model_sources.h"

namespace cutrace {

inline constexpr std::string_view model_record_name = ".cutrace.json";
inline constexpr std::string_view transforms_name = "transforms.json";
inline constexpr std::string_view mesh_name = "mesh.ply";
inline constexpr std::string_view camera_ending = ".npy";

/// The AOVs that a data set of format 1 can have.
inline constexpr AovSet first_aovs{.depth = true, .normal = true, .albedo = true, .id = true};

/// The name of the file that lists the frames of one of `split_names`.
std::string split_file_name(std::string_view split);

/// The files that cutrace writes into a model's folder. Any other is the user's.
struct ModelFiles {
  int views = 0;
  std::vector<std::string> endings;  ///< Of each view's files, such as ".png" and ".depth.exr".
  bool mesh = false;
  bool splits = false;
  std::uint64_t sizes = 0;    ///< A hash of their sizes, once all are written. It is 0 while they are migrated.
  std::uint64_t content = 0;  ///< A hash of their bytes then, or 0 if release 0.1.0 wrote them.

  [[nodiscard]] std::set<std::string> names() const;
};

ModelFiles files_of(const DatasetJob& job);

/// Whose a folder is, and what its views were made from.
struct ModelRecord {
  std::string model;           ///< The name of its file.
  std::uint64_t place = 0;     ///< ModelEntry::place(), as of the last run that met it.
  std::uint64_t settings = 0;  ///< SettingsHash::value().
  ModelSources sources;
  ModelFiles files;
  std::vector<std::string> repairs;
  std::vector<std::string> warnings;
  std::optional<ModelFigures> figures;

  /// Release 0.1.0 stored the model's absolute path, and no `files` and no hashes of content. Empty for later records.
  std::string old_path;
  bool old_stamp_holds = false;  ///< Whether the files at `old_path` have the sizes and times that they had then.

  [[nodiscard]] bool is_old() const { return !old_path.empty(); }
  [[nodiscard]] std::string json() const;
};

/// Adds the figures as keys, which are null if there are none.
void add_figures(const std::optional<ModelFigures>& figures, nlohmann::ordered_json& json);

/// Returns nothing if the text is no record.
std::optional<ModelRecord> parse_model_record(std::string_view text);

}  // namespace cutrace
