#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "host/import/import.h"

namespace cutrace {

/// The images of one model: asked for first, then decoded in parallel into the import's bitmaps, each once.
class TextureSet {
 public:
  explicit TextureSet(Import& import) : import_(import) {}

  /// Both return a handle, which is the same whenever the same image is named. `name` is a path as the model writes
  /// it, starting from `folder`. Embedded bytes must last until decode().
  int add_file(const std::string& name, const std::filesystem::path& folder, Slot slot = Slot::color);
  int add_embedded(const std::string& name, std::string_view bytes, Slot slot);

  /// An image that is missing or damaged costs a warning.
  void decode();

  /// The image's index among the import's bitmaps after decode(), or -1.
  [[nodiscard]] int bitmap(int handle) const { return handle < 0 ? -1 : sources_[handle].bitmap; }

  /// The channel that holds an opacity map's values: alpha where the image uses it, or else its grey.
  [[nodiscard]] std::uint8_t opacity_channel(int bitmap) const;

  /// Whether an opacity map is the same picture as the colour's, with no transparency. Its grey is then no mask.
  [[nodiscard]] bool is_opaque_copy(int opacity, int color) const;

  /// Returns a normal map as it is. A grey image is taken for heights, and gives a normal map made from it.
  int as_normal_map(int bitmap);

  /// Returns the negative of a bitmap, which makes roughness of glossiness.
  int inverted(int bitmap);

  /// Adds a changed copy of a bitmap, and returns its index. `change` names what `make` does, with any arguments.
  int derive(int bitmap, std::string_view change, const std::function<Bitmap(const Bitmap&)>& make);

 private:
  [[nodiscard]] const Bitmap& pixels_of(int bitmap) const { return import_.bitmaps[bitmap]->bitmap(); }
  int find_file(const std::string& name, const std::filesystem::path& folder);
  int note_use(int handle, Slot slot);

  struct Source {
    std::string name;
    std::filesystem::path file;
    std::string_view bytes;
    BitDepth depth = BitDepth::eight;
    int bitmap = -1;
  };

  Import& import_;
  std::vector<Source> sources_;
  std::map<std::pair<std::string, std::filesystem::path>, int> source_by_name_;
  std::map<std::filesystem::path, int> source_by_file_;
  std::map<int, int> normal_maps_;
};

}  // namespace cutrace
