#include "host/import/assimp/ply_header.h"

#include <array>
#include <cstring>
#include <map>

#include "host/import/words.h"

namespace cutrace {
namespace {

template <class T>
PlyType ply_type(const char* name, double white) {
  const auto decode = [](const char* bytes) {
    T value;
    std::memcpy(&value, bytes, sizeof(T));
    return static_cast<double>(value);
  };
  return {name, sizeof(T), decode, white};
}

const PlyType* find_ply_type(std::string_view name) {
  static const std::array types{std::pair("int8", ply_type<std::int8_t>("char", 255)),
                                std::pair("uint8", ply_type<std::uint8_t>("uchar", 255)),
                                std::pair("int16", ply_type<std::int16_t>("short", 255)),
                                std::pair("uint16", ply_type<std::uint16_t>("ushort", 65535)),
                                std::pair("int32", ply_type<std::int32_t>("int", 255)),
                                std::pair("uint32", ply_type<std::uint32_t>("uint", 255)),
                                std::pair("float32", ply_type<float>("float", 1)),
                                std::pair("float64", ply_type<double>("double", 1))};
  const auto found =
      std::ranges::find_if(types, [&](const auto& type) { return name == type.first || name == type.second.name; });
  return found == types.end() ? nullptr : &found->second;
}

bool add_ply_property(PlyElement& element, std::string_view first, std::string_view words) {
  static const std::map<std::string_view, PlyUse> numbers{{"x", ply_x},
                                                          {"y", ply_y},
                                                          {"z", ply_z},
                                                          {"red", ply_red},
                                                          {"green", ply_green},
                                                          {"blue", ply_blue},
                                                          {"r", ply_red},
                                                          {"g", ply_green},
                                                          {"b", ply_blue},
                                                          {"diffuse_red", ply_red},
                                                          {"diffuse_green", ply_green},
                                                          {"diffuse_blue", ply_blue},
                                                          {"texnumber", ply_texture}};
  static const std::map<std::string_view, PlyUse> lists{
      {"vertex_indices", ply_corners}, {"vertex_index", ply_corners}, {"texcoord", ply_uvs}};
  const bool list = first == "list";
  PlyProperty property{.length = list ? find_ply_type(take_word(words)) : nullptr};
  property.type = find_ply_type(list ? take_word(words) : first);
  property.name = take_word(words);
  const auto& uses = list ? lists : numbers;
  const auto use = uses.find(property.name);
  if (use != uses.end() && !element.has(use->second)) property.use = use->second;
  element.properties.push_back(property);
  return property.type != nullptr && list == (property.length != nullptr);
}

}  // namespace

PlyHeader take_ply_header(std::string_view& bytes, const Import& import) {
  bytes = without_byte_order_mark(bytes);
  // A line feed after a lone return may be the first byte of binary data.
  const bool lone_returns =
      bytes.substr(0, 5).find('\n') == std::string_view::npos && bytes.substr(0, 4).ends_with('\r');
  const auto take_line = [&] {
    if (bytes.empty()) import.refuse("the file is cut short before 'end_header'");
    const std::string_view line = bytes.substr(0, bytes.find(lone_returns ? '\r' : '\n'));
    bytes.remove_prefix(std::min(bytes.size(), line.size() + 1));
    return trimmed(line);
  };
  if (lower_case(take_line()) != "ply") import.refuse("not a PLY: it does not begin with 'ply'");
  PlyHeader header;
  for (std::string_view line = take_line(); line != "end_header"; line = take_line()) {
    std::string_view words = line;
    const std::string_view keyword = take_word(words);
    const std::string_view first = take_word(words);
    bool understood = true;
    if (keyword == "format") {
      header.format = first;
      understood = first == "ascii" || first == "binary_little_endian" || first == "binary_big_endian";
    } else if (keyword == "comment" && lower_case(first) == "texturefile") {
      header.textures.emplace_back(trimmed(words));
    } else if (keyword == "element") {
      const double count = parse_number(take_word(words)).value_or(-1);
      if (count > static_cast<double>(bytes.size()))
        import.refuse("the file is cut short: it cannot hold '{}'", printable(line));
      understood = count >= 0;
      if (understood) header.elements.push_back({std::string(first), static_cast<std::size_t>(count)});
    } else if (keyword == "property") {
      understood = !header.elements.empty() && add_ply_property(header.elements.back(), first, words);
    } else {
      // Old exporters leave out the word "comment", but a damaged declaration would shift all of the data.
      understood =
          keyword.find("property") == std::string_view::npos && keyword.find("element") == std::string_view::npos;
    }
    if (!understood) import.refuse("cannot read the header's line '{}'", printable(line));
  }
  if (header.format.empty()) import.refuse("the header names no format");
  return header;
}

}  // namespace cutrace
