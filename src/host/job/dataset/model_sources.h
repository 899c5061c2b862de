// A model is known by its file's name and by the content of all that it reads, wherever it lies.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "cutrace/scene.h"
#include "host/job/dataset/model_list.h"

namespace cutrace {

/// Paths start from the model's folder.
struct ModelSources {
  std::vector<std::string> files;    ///< What was read, apart from the model's own file.
  std::vector<std::string> missing;  ///< The files that were looked for in vain, and the folders that they would be in.
  std::uint64_t own_content = 0;     ///< A hash of the model's own file.
  std::uint64_t content = 0;         ///< A hash of that and of `files`.
  std::uint64_t stamp = 0;           ///< While this stays the same, none of the above has changed.
};

/// Looks at the files of one model, and hashes each at most once.
class SourceReader {
 public:
  /// `root` is ModelSetup::root.
  SourceReader(const std::filesystem::path& model, std::filesystem::path root);

  [[nodiscard]] std::uint64_t stamp(const ModelSources& sources) const;
  [[nodiscard]] std::uint64_t own_content() { return hash_of(name_); }

  /// The same lists, with the hashes of the files as they are now.
  [[nodiscard]] ModelSources refreshed(ModelSources sources);

  /// The sources of the model, which the scene has just been loaded from.
  [[nodiscard]] ModelSources sources_of(const Scene& scene);

 private:
  std::uint64_t hash_of(const std::string& file);
  [[nodiscard]] std::filesystem::path from_folder(const std::filesystem::path& file) const;

  std::filesystem::path folder_;
  std::string name_;
  std::filesystem::path root_;
  std::map<std::string, std::uint64_t> hashes_;
};

/// Rewrites each absolute path in a message that shares a folder with the model's, so that it starts from `start`,
/// which stands for the model's folder.
std::string with_relative_paths(std::string message, const ModelEntry& model, const std::filesystem::path& start);

}  // namespace cutrace
