#include <assimp/scene.h>

#include <cstring>

#include "host/assimp/reader.h"
#include "host/import/words.h"

namespace cutrace {
namespace {

/// Returns the bytes of each `Model`, which is a node. They are records of the second level.
std::vector<std::string_view> binary_fbx_nodes(std::string_view bytes, const Import& import) {
  std::size_t offset = 23;  // The version follows the signature.
  const auto take = [&](std::size_t count) {
    if (count > bytes.size() - std::min(offset, bytes.size()))
      import.refuse("at byte {}, the file is cut short", offset);
    return bytes.substr(std::exchange(offset, offset + count), count);
  };
  const auto take_number = [&](std::size_t size) {
    std::uint64_t number = 0;
    std::memcpy(&number, take(size).data(), size);
    return number;
  };
  const std::size_t width = take_number(4) >= 7500 ? 8 : 4;  // Version 7.5 made the sizes wider.
  std::vector<std::string_view> nodes;
  for (std::size_t parent_end = 0; offset < bytes.size();) {
    const bool top_level = offset >= parent_end;
    const std::uint64_t end = take_number(width);
    take(width);  // This is the number of its values.
    const std::uint64_t values_size = take_number(width);
    const std::string_view name = take(take_number(1));
    if (top_level && end == 0) break;  // An empty record ends each list.
    if (top_level) {
      take(values_size);
      parent_end = end;
    } else if (end > 0) {
      const std::string_view content = take(end - offset);
      if (name == "Model") nodes.push_back(content);
    }
  }
  return nodes;
}

/// Returns the text of each `Model`. Strings and comments are stepped over.
std::vector<std::string_view> text_fbx_nodes(std::string_view text, const Import& import) {
  std::vector<std::string_view> nodes;
  std::string_view name;
  std::size_t start = 0;
  int depth = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (letter == '"' || letter == ';')
      at = std::min(text.find_first_of(letter == ';' ? "\r\n" : "\"", at + 1), text.size());
    if (letter == ':' && depth == 1) {
      const std::string_view before = trimmed(text.substr(0, at));
      name = before.substr(before.find_last_of(" \t\r\n{}") + 1);
      start = at;
    }
    if (letter == '{') ++depth;
    if (letter == '}' && --depth == 1 && name == "Model") nodes.push_back(text.substr(start, at - start));
  }
  if (depth > 0) import.refuse("at byte {}, the file is cut short", text.size());
  return nodes;
}

/// Returns one of the global settings, which versions of Assimp store in different types.
double fbx_setting(const aiScene& scene, const char* name, double fallback) {
  if (scene.mMetaData == nullptr) return fallback;
  if (std::int32_t whole = 0; scene.mMetaData->Get(name, whole)) return whole;
  if (float single = 0; scene.mMetaData->Get(name, single)) return single;
  scene.mMetaData->Get(name, fallback);
  return fallback;
}

}  // namespace

std::string prepare_fbx(std::string_view file, const Import& import) {
  std::string bytes(without_byte_order_mark(file));
  const bool binary = bytes.starts_with("Kaydara FBX Binary");
  for (const std::string_view content : (binary ? binary_fbx_nodes : text_fbx_nodes)(bytes, import)) {
    // Assimp aborts at a node's property of one of these types, but skips a type that it does not know.
    for (const char* type : {"KTime", "ColorAndAlpha"}) {
      const std::string spelling = binary ? fmt::format("{}{}", '\0', type) : fmt::format("\"{}\"", type);
      for (std::size_t at = 0; (at = content.find(spelling, at)) != std::string_view::npos;) {
        bytes[&content[++at] - bytes.data()] = '_';
      }
    }
  }
  return bytes;
}

double read_fbx_settings(const aiScene& scene, Model& model) {
  const double axis = fbx_setting(scene, "UpAxis", 1);
  if (axis >= 0 && axis <= 2) {
    model.up = static_cast<UpAxis>(static_cast<int>(axis) + (fbx_setting(scene, "UpAxisSign", 1) < 0 ? 3 : 0));
  }
  const double centimetres = fbx_setting(scene, "UnitScaleFactor", 1);
  return centimetres > 0 ? centimetres / 100 : 1;
}

}  // namespace cutrace
