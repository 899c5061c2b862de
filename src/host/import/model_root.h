#pragma once

#include <filesystem>

namespace cutrace {

/// Whether the file's path starts with the folder's, as they are written. An empty folder holds nothing.
bool lies_within(const std::filesystem::path& file, const std::filesystem::path& folder);

/// The files that a model may read, so that a downloaded one cannot draw the user's private pictures.
class ModelRoot {
 public:
  /// It holds nothing.
  ModelRoot() = default;

  /// All that is in or below `root`. If that is empty, the root is the folder above the model's own, or only its own
  /// if that would hold the home folder. If its own does too, only the files beside it and in `textures` are left.
  ModelRoot(const std::filesystem::path& model, const std::filesystem::path& root);

  /// Whether the file or folder exists and, with its links followed, lies inside.
  [[nodiscard]] bool holds(const std::filesystem::path& file) const;

 private:
  std::filesystem::path folder_;
  bool holds_home_ = false;
};

}  // namespace cutrace
