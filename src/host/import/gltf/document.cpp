#include "host/import/gltf/document.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <nlohmann/json.hpp>
#include <set>

#include "host/import/file_search.h"
#include "host/import/words.h"
#include "host/system/limits.h"
#include "host/system/read_file.h"

namespace cutrace {
namespace {

constexpr const char* meshopt_extension = "EXT_meshopt_compression";

struct GltfChunks {
  std::string_view json;
  std::string_view binary;
};

GltfChunks split_chunks(std::string_view bytes, const Import& import) {
  if (!bytes.starts_with("glTF")) return {bytes};
  const auto word = [&](std::size_t offset) {
    if (offset + 4 > bytes.size()) import.refuse("the file is cut short at byte {}", bytes.size());
    std::uint32_t value = 0;
    std::memcpy(&value, &bytes[offset], 4);
    return std::size_t{value};
  };
  if (word(4) != 2) import.refuse("this is glTF {}, and only version 2 is read", word(4));
  const std::size_t length = word(8);
  if (length > bytes.size()) import.refuse("the file is cut short: it has {} of its {} bytes", bytes.size(), length);
  GltfChunks chunks;
  for (std::size_t offset = 12; offset + 8 <= length; offset += 8 + word(offset)) {
    if (offset + 8 + word(offset) > bytes.size()) import.refuse("the chunk at byte {} is cut short", offset);
    const std::string_view content = bytes.substr(offset + 8, word(offset));
    if (offset == 12) chunks.json = content;
    if (bytes.substr(offset + 4).starts_with("BIN") && chunks.binary.empty()) chunks.binary = content;
  }
  return chunks;
}

/// The JSON library and tinygltf recurse once for each bracket, and could overflow the stack.
void check_bracket_depth(std::string_view json, const Import& import) {
  std::ptrdiff_t depth = 0;
  bool quoted = false;
  for (std::size_t i = 0; i < json.size(); ++i) {
    const char letter = json[i];
    if (letter == '"') quoted = !quoted;
    if (letter == '\\') ++i;
    if (quoted) continue;
    if (letter == ']' || letter == '}') --depth;
    if ((letter == '[' || letter == '{') && ++depth > std::ptrdiff_t{limits::nesting}) {
      import.refuse("at byte {} of the JSON, brackets nest deeper than the limit of {}", i, limits::nesting);
    }
  }
}

/// JSON has one kind of number, so 1.0 is the integer 1, but tinygltf takes it for no integer. It holds the integers of
/// extensions in 32 bits, so only a count of bytes may be larger.
void make_whole_numbers_integers(nlohmann::json& value, double limit = 0x1p31) {
  if (value.is_object()) {
    for (auto& [key, item] : value.get_ref<nlohmann::json::object_t&>()) {
      make_whole_numbers_integers(item, key.starts_with("byte") ? 0x1p53 : 0x1p31);
    }
  } else if (value.is_array()) {
    for (nlohmann::json& item : value) make_whole_numbers_integers(item);
  } else if (value.is_number_float()) {
    const double number = value;
    if (!std::signbit(number) && number < limit && number == std::floor(number)) {
      value = static_cast<std::uint64_t>(number);
    }
  }
}

/// Removes a list from an object and returns it.
nlohmann::json take_list(nlohmann::json& object, const char* key) {
  nlohmann::json list = object.contains(key) ? std::move(object[key]) : nlohmann::json::array();
  object.erase(key);
  return list;
}

void check_version(const nlohmann::json& asset, const Import& import) {
  if (const std::string version = asset.at("version"); !version.starts_with('2')) {
    import.refuse("this is glTF {}, and only version 2 is read", printable(version));
  }
  if (const std::string least = asset.value("minVersion", "2.0"); parse_number(least).value_or(2) > 2) {
    import.refuse("its minVersion asks for a reader of glTF {}, and this one reads 2.0", printable(least));
  }
}

/// Whether a model is whole without an extension, which adds to its finish or its lighting, or to what no picture
/// shows.
bool only_adds_polish(std::string_view name) {
  constexpr std::array topics{
      "_materials_",      "_lights_",       "_animation_",   "_audio",         "_physics", "_collision",
      "_implicit_shapes", "_interactivity", "_hoverability", "_selectability", "_xmp",     "_lod",
      "_metadata",        "_features",      "_outline",      "_packing_"};
  constexpr std::array vendors{"KHR",  "EXT", "ADOBE", "CESIUM",
                               "MSFT", "NV",  "OMI",   "VRMC"};  // Their names can be trusted.
  return std::ranges::count(vendors, name.substr(0, name.find('_'))) > 0 &&
         std::ranges::any_of(topics, [&](const char* topic) { return name.find(topic) != std::string_view::npos; });
}

void check_extensions(nlohmann::json& root, Import& import) {
  static const std::set<std::string> known{"EXT_mesh_gpu_instancing",
                                           meshopt_extension,
                                           "EXT_texture_webp",
                                           "KHR_draco_mesh_compression",
                                           "KHR_lights_punctual",
                                           "KHR_materials_anisotropy",
                                           "KHR_materials_clearcoat",
                                           "KHR_materials_diffuse_transmission",
                                           "KHR_materials_dispersion",
                                           "KHR_materials_emissive_strength",
                                           "KHR_materials_ior",
                                           "KHR_materials_iridescence",
                                           "KHR_materials_pbrSpecularGlossiness",
                                           "KHR_materials_sheen",
                                           "KHR_materials_specular",
                                           "KHR_materials_transmission",
                                           "KHR_materials_unlit",
                                           "KHR_materials_variants",
                                           "KHR_materials_volume",
                                           "KHR_mesh_quantization",
                                           "KHR_node_visibility",
                                           "KHR_texture_transform"};
  nlohmann::json used = take_list(root, "extensionsUsed");
  for (const std::string name : take_list(root, "extensionsRequired")) {
    if (name == "KHR_texture_basisu") import.refuse("it requires the extension {}: {}", name, ktx2_is_not_read);
    if (!known.contains(name) && !only_adds_polish(name))
      import.refuse("it requires the extension {}, which is not supported", printable(name));
    used.push_back(name);
  }
  for (const std::string name : used) {
    if (!known.contains(name)) import.warn("the extension {} is not supported, and is left out", printable(name));
  }
}

void list_indices_as_attributes(nlohmann::json& root) {
  if (!root.contains("meshes")) return;
  for (nlohmann::json& mesh : root["meshes"]) {
    for (nlohmann::json& primitive : mesh.at("primitives")) {
      if (primitive.contains("indices")) primitive["attributes"][Gltf::indices] = primitive["indices"];
      primitive.erase("indices");
      // tinygltf would leave out such a primitive and say nothing.
      for (const nlohmann::json& accessor : primitive.at("attributes")) accessor.get_ref<const std::uint64_t&>();
    }
  }
}

/// Returns nothing unless the URI is base64. Its media type is ignored, since tinygltf knows only a few.
std::string decode_data_uri(std::string_view uri) {
  constexpr std::string_view mark = ";base64,";
  const std::size_t start = uri.find(mark);
  return start == std::string_view::npos ? "" : decode_base64(uri.substr(start + mark.size()));
}

std::string read_buffer(const std::string& uri, Import& import) {
  if (uri.starts_with("data:")) return decode_data_uri(uri);
  const auto file = find_named_file(path_from_uri(uri), import.file.parent_path(), import);
  if (!file) import.refuse("{}", import.search.why_missing("buffer", path_from_uri(uri)));
  return read_file(*file);
}

}  // namespace

Gltf::Gltf(std::string bytes, Import& into) : import(into) {
  const GltfChunks chunks = split_chunks(keep(std::move(bytes)), import);
  check_bracket_depth(chunks.json, import);
  try {
    nlohmann::json root = nlohmann::json::parse(chunks.json);
    check_version(root.at("asset"), import);
    make_whole_numbers_integers(root);
    check_extensions(root, import);
    list_indices_as_attributes(root);
    const nlohmann::json image_list = take_list(root, "images");
    std::map<std::string, std::string_view> by_uri;
    for (const nlohmann::json& buffer : take_list(root, "buffers")) {
      // Only readers without meshopt need a fallback, whose file may well be absent.
      const bool fallback = buffer.value("/extensions"_json_pointer / meshopt_extension / "fallback", false);
      const auto [entry, is_new] = by_uri.try_emplace(fallback ? "" : buffer.value("uri", ""), chunks.binary);
      if (is_new && !entry->first.empty()) entry->second = keep(read_buffer(entry->first, import));
      buffers_.push_back(entry->second);
    }

    const std::string text = root.dump();
    root = nullptr;
    std::string error;
    std::string warning;
    if (!tinygltf::TinyGLTF().LoadASCIIFromString(&model, &error, &warning, text.data(), text.size(), "")) {
      import.refuse("not valid glTF: {}", printable(trimmed(error)));
    }

    decode_views();
    for (const nlohmann::json& image : image_list) {
      const std::string uri = image.value("uri", "");
      const std::string name = fmt::format("image {}", images.size());
      if (image.contains("bufferView")) {
        images.push_back({name, view(image["bufferView"]), true});
      } else if (uri.empty() || uri.starts_with("data:")) {
        images.push_back({name, keep(decode_data_uri(uri)), true});
      } else {
        images.push_back({path_from_uri(uri)});
      }
    }
  } catch (const nlohmann::json::exception& error) {
    const std::string_view message = error.what();
    import.refuse("not valid glTF: {}", printable(message.substr(message.find(' ') + 1)));
  }
}

std::string_view Gltf::range(int view, int buffer, std::size_t offset, std::size_t length) const {
  const std::string_view bytes = item(buffers_, buffer, "buffer");
  if (offset > bytes.size() || length > bytes.size() - offset) {
    import.refuse("buffer view {} ends past the {} bytes of buffer {}, which may be cut short", view, bytes.size(),
                  buffer);
  }
  return bytes.substr(offset, length);
}

void Gltf::decode_views() {
  // Views that overlap could otherwise make a small file fill the memory.
  std::size_t unread = 0;
  for (const std::string& bytes : storage_) unread += 2 * bytes.size();
  for (int i = 0; i < std::ssize(model.bufferViews); ++i) {
    const tinygltf::Value& compression = extension(model.bufferViews[i].extensions, meshopt_extension);
    if (!compression.IsObject()) continue;
    const std::string_view packed =
        range(i, index_or_none(member(compression, "buffer")), size_or_zero(member(compression, "byteOffset")),
              size_or_zero(member(compression, "byteLength")));
    if (packed.size() > unread) import.refuse("its compressed buffer views overlap");
    unread -= packed.size();
    decoded_views_[i] = decode_meshopt(packed, compression, i, import);
  }
}

std::string_view Gltf::view(int index) const {
  if (const auto decoded = decoded_views_.find(index); decoded != decoded_views_.end()) return decoded->second;
  const tinygltf::BufferView& source = item(model.bufferViews, index, "buffer view");
  return range(index, source.buffer, source.byteOffset, source.byteLength);
}

const tinygltf::Value& extension(const tinygltf::ExtensionMap& extensions, const std::string& name) {
  static const tinygltf::Value none;
  const auto entry = extensions.find(name);
  return entry == extensions.end() ? none : entry->second;
}

const tinygltf::Value& member(const tinygltf::Value& object, const std::string& key) {
  return extension(object.Get<tinygltf::Value::Object>(), key);
}

double number_or(const tinygltf::Value& value, double fallback) {
  return value.IsNumber() ? value.GetNumberAsDouble() : fallback;
}

int index_or_none(const tinygltf::Value& value) { return value.IsInt() ? value.GetNumberAsInt() : -1; }

std::size_t size_or_zero(const tinygltf::Value& value) {
  return static_cast<std::size_t>(std::clamp(number_or(value, 0), 0.0, 0x1p53));
}

glm::dvec4 vector_or(const tinygltf::Value& array, glm::dvec4 fallback) {
  for (int i = 0; i < std::min<int>(4, array.ArrayLen()); ++i) fallback[i] = number_or(array.Get(i), fallback[i]);
  return fallback;
}

glm::dvec4 vector_or(const std::vector<double>& numbers, glm::dvec4 fallback) {
  for (int i = 0; i < std::min<int>(4, numbers.size()); ++i) fallback[i] = numbers[i];
  return fallback;
}

}  // namespace cutrace
