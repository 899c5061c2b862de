#include <assimp/scene.h>

#include <cstring>

#include "host/assimp/reader.h"
#include "host/import/words.h"

namespace cutrace {
namespace {

/// A record of an FBX file: its name, and the bytes of its values and its children.
struct FbxRecord {
  std::string_view name;
  std::string_view content;
};

/// The file's records of the second level, where its objects are.
std::vector<FbxRecord> binary_fbx_objects(std::string_view bytes, const Import& import) {
  std::size_t offset = 23;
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
  std::vector<FbxRecord> objects;
  for (std::size_t parent_end = 0; offset < bytes.size();) {
    const bool top_level = offset >= parent_end;
    const std::uint64_t end = take_number(width);
    take(width);
    const std::uint64_t values_size = take_number(width);
    const std::string_view name = take(take_number(1));
    if (top_level && end == 0) break;  // An empty record ends each list.
    if (top_level) {
      take(values_size);
      parent_end = end;
    } else if (end > 0) {
      objects.push_back({name, take(end - offset)});
    }
  }
  return objects;
}

std::vector<FbxRecord> text_fbx_objects(std::string_view text, const Import& import) {
  std::vector<FbxRecord> objects;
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
    if (letter == '}' && --depth == 1) objects.push_back({name, text.substr(start, at - start)});
  }
  if (depth > 0) import.refuse("at byte {}, the file is cut short", text.size());
  return objects;
}

/// Versions of Assimp store a setting in different types.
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
  for (const auto& [name, content] : (binary ? binary_fbx_objects : text_fbx_objects)(bytes, import)) {
    if (name != "Model") continue;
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
