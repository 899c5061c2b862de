#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace cutrace {

/// What a model's views were made from.
struct ModelRecord {
  std::string model;                 ///< ModelEntry::path.
  std::uint64_t settings = 0;        ///< dataset_fingerprint().
  std::vector<std::string> sources;  ///< The files that were read, from the model's folder.
  std::uint64_t stamp = 0;           ///< A hash of their sizes and times.
  std::vector<std::string> repairs;
  std::vector<std::string> warnings;

  /// Sets the sources and the stamp.
  void stamp_files(const std::vector<std::filesystem::path>& files);

  /// Whether a model at this path has the same files.
  [[nodiscard]] bool matches_files(const std::filesystem::path& model_path) const;

  [[nodiscard]] std::string json() const;
};

/// Returns nothing if the file is missing, a link, or no record.
std::optional<ModelRecord> read_model_record(const std::filesystem::path& file);

}  // namespace cutrace
