#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "host/import/import.h"

namespace cutrace {

/// The images of one model: asked for first, then decoded in parallel into the import's scene, each once.
class TextureSet {
 public:
  explicit TextureSet(Import& import) : import_(import) {}

  /// `name` is a path as the model writes it, starting from `folder`.
  void add_file(const std::string& name, const std::filesystem::path& folder);

  /// The bytes must last until decode().
  void add_embedded(const std::string& name, std::string_view bytes);

  /// An image that is missing or damaged costs a warning.
  void decode();

  /// After decode(): an index into the scene's bitmaps, or -1. An embedded image has no folder.
  [[nodiscard]] int bitmap(const std::string& name, const std::filesystem::path& folder = {}) const;

  /// The channel that holds an opacity map's values: alpha where the image uses it, or else its grey.
  [[nodiscard]] std::uint8_t opacity_channel(int bitmap) const;

  /// A normal map's own index. A grey image is taken for heights, and gives a normal map made from it.
  int as_normal_map(int bitmap);

 private:
  struct Source {
    std::string name;
    std::filesystem::path file;
    std::string_view bytes;
    int bitmap = -1;
  };

  Import& import_;
  std::vector<Source> sources_;
  std::map<std::pair<std::string, std::filesystem::path>, int> source_by_name_;
  std::map<std::filesystem::path, int> source_by_file_;
  std::map<int, int> normal_maps_;
};

}  // namespace cutrace
