#pragma once

#include <tiny_gltf.h>

#include <deque>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "host/import/import.h"

namespace cutrace {

/// A glTF file as tinygltf parses it. tinygltf is shown no buffer and no image, so it reads no file and copies no data.
class Gltf {
 public:
  struct ImageSource {
    std::string name;        ///< A path, unless it is embedded.
    std::string_view bytes;  ///< The image, if it is embedded.
    bool embedded = false;
  };

  /// A primitive's indices are listed among its attributes under this name, since tinygltf refuses an accessor of
  /// indices that has no view, as a compressed or a sparse one has not.
  static constexpr const char* indices = "_INDICES";

  /// Throws Error.
  Gltf(std::string bytes, Import& into);

  template <class T>
  const T& item(const std::vector<T>& items, int index, std::string_view kind) const {
    if (index < 0 || static_cast<std::size_t>(index) >= items.size()) {
      import.refuse("{} {} is out of range: there are {}", kind, index, items.size());
    }
    return items[index];
  }

  /// The bytes of a buffer view, decoded if it is compressed.
  [[nodiscard]] std::string_view view(int index) const;

  Import& import;
  tinygltf::Model model;
  std::vector<ImageSource> images;

 private:
  std::string_view keep(std::string bytes) { return storage_.emplace_back(std::move(bytes)); }
  [[nodiscard]] std::string_view range(int view, int buffer, std::size_t offset, std::size_t length) const;
  void decode_views();

  std::deque<std::string> storage_;
  std::vector<std::string_view> buffers_;
  std::map<int, std::string> decoded_views_;
};

/// Decodes the bytes of a buffer view with `compression`, its EXT_meshopt_compression. Throws Error.
std::string decode_meshopt(std::string_view packed, const tinygltf::Value& compression, int view, const Import& import);

/// These give a null value, or the fallback, for what is missing or of another type.
const tinygltf::Value& extension(const tinygltf::ExtensionMap& extensions, const std::string& name);
const tinygltf::Value& member(const tinygltf::Value& object, const std::string& key);
double number_or(const tinygltf::Value& value, double fallback);
int index_or_none(const tinygltf::Value& value);
std::size_t size_or_zero(const tinygltf::Value& value);
glm::dvec4 vector_or(const tinygltf::Value& array, glm::dvec4 fallback);
glm::dvec4 vector_or(const std::vector<double>& numbers, glm::dvec4 fallback);

}  // namespace cutrace
