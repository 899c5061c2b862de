// From the files, folders and lists that a user names to models with names.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace cutrace {

struct ModelEntry {
  std::string file;        ///< As it was given or found.
  std::string path;        ///< Absolute, with no link among its folders: the same however the model was named.
  std::string name;        ///< The folder that it asks for: relative, and with no part that starts with a dot.
  bool lost_name = false;  ///< Another model of the list has the better claim to that name.
  std::string tail;        ///< `path` from the folder that holds all of the list, so it stays when that folder moves.
  std::string problem;     ///< Why it fails without being tried, if it does.

  /// A hash of `path`.
  [[nodiscard]] std::uint64_t place() const;
};

/// A file or a folder that the user names.
struct ModelOperand {
  std::filesystem::path path;
  std::string name;  ///< If not empty, the folder of that model, or the one that holds the folders of those models.
};

/// The lines of a list, each a path and perhaps a tab and a name. A relative path starts from the current folder, or
/// else from the list's.
std::vector<ModelOperand> read_model_list(const std::filesystem::path& list);

/// Lists each file once, in the order given, and a folder's models in the order of their paths. The folders of finished
/// models, which hold meshes too, are left out. A file that is missing stays in, to fail alone, and so do a folder
/// that cannot be read and a file of a 3D format that cutrace does not read.
std::vector<ModelEntry> list_models(const std::vector<ModelOperand>& operands);

struct Shard {
  int index = 0;
  int count = 1;
};

/// Takes every `count`th model. Names are settled on the whole list, so shards agree on them without communicating.
std::vector<ModelEntry> take_shard(std::vector<ModelEntry> models, const Shard& shard);

}  // namespace cutrace
