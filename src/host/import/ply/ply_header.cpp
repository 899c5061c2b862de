#include "host/import/ply/ply_header.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "host/import/words.h"

namespace cutrace {
namespace {

template <class T>
double decode(const char* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof(T));
  return value;
}

const PlyType* find_ply_type(std::string_view name) {
  static constexpr std::array<PlyType, 8> types{{{"char", "int8", 1, decode<std::int8_t>, 255},
                                                 {"uchar", "uint8", 1, decode<std::uint8_t>, 255},
                                                 {"short", "int16", 2, decode<std::int16_t>, 255},
                                                 {"ushort", "uint16", 2, decode<std::uint16_t>, 65535},
                                                 {"int", "int32", 4, decode<std::int32_t>, 255},
                                                 {"uint", "uint32", 4, decode<std::uint32_t>, 255},
                                                 {"float", "float32", 4, decode<float>},
                                                 {"double", "float64", 8, decode<double>}}};
  const auto* found =
      std::ranges::find_if(types, [&](const PlyType& type) { return name == type.name || name == type.other_name; });
  return found == types.end() ? nullptr : found;
}

/// The names of each component, in the order of PlyUse.
constexpr auto ply_names = std::to_array<std::array<std::string_view, 3>>({{"x"},
                                                                           {"y"},
                                                                           {"z"},
                                                                           {"red", "r", "diffuse_red"},
                                                                           {"green", "g", "diffuse_green"},
                                                                           {"blue", "b", "diffuse_blue"},
                                                                           {"texnumber"},
                                                                           {"nx"},
                                                                           {"ny"},
                                                                           {"nz"},
                                                                           {"u", "s", "texture_u"},
                                                                           {"v", "t", "texture_v"},
                                                                           {},
                                                                           {"vertex_indices", "vertex_index"},
                                                                           {"texcoord"}});

/// Adds a property, and returns whether its declaration could be read. Of two with one meaning the first counts, but
/// of two normals or uvs the last.
bool add_ply_property(PlyElement& element, std::string_view first, std::string_view words) {
  const bool list = first == "list";
  PlyProperty property{.length = list ? find_ply_type(take_word(words)) : nullptr};
  property.type = find_ply_type(list ? take_word(words) : first);
  const std::string_view name = take_word(words);
  for (int use = 0; use < std::ssize(ply_names) && !name.empty(); ++use) {
    if (list != (use > ply_unused) || std::ranges::count(ply_names[use], name) == 0) continue;
    if (!element.has[use] || (use >= ply_normal && !list)) property.use = use;
  }
  element.properties.push_back(property);
  element.has.set(property.use);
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
