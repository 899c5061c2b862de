#include <algorithm>
#include <cmath>
#include <cstring>

#include "host/import/assimp/assimp_scene.h"
#include "host/import/formats.h"
#include "host/import/words.h"

namespace cutrace {
namespace {

constexpr std::size_t stl_header_bytes = 84;
constexpr std::size_t stl_facet_bytes = 50;

/// The header of a binary file may begin with "solid" too, but its count always holds a control character.
bool is_text_stl(std::string_view bytes) {
  const auto is_control = [](unsigned char letter) { return letter < ' ' && !is_blank(static_cast<char>(letter)); };
  const std::string_view head = without_byte_order_mark(bytes.substr(0, stl_header_bytes));
  return lower_case(trimmed(head)).starts_with("solid") && std::ranges::none_of(head, is_control);
}

/// Assimp knows a binary file only by its exact length.
std::string exact_binary_stl(std::string bytes, const Import& import) {
  if (bytes.size() < stl_header_bytes) import.refuse("not an STL, or cut short: it has {} bytes", bytes.size());
  std::uint32_t count = 0;
  std::memcpy(&count, &bytes[stl_header_bytes - 4], 4);
  const std::size_t held = (bytes.size() - stl_header_bytes) / stl_facet_bytes;
  if (held < count) import.refuse("not an STL, or cut short: it holds {} of its {} triangles", held, count);
  if (count == 0) import.refuse("the file has no faces");
  bytes.resize(stl_header_bytes + count * stl_facet_bytes);
  return bytes;
}

/// Assimp knows only small letters, and passes over a word that it does not know and an end that is missing.
std::string plain_text_stl(std::string_view bytes, const Import& import) {
  const std::string text = lower_case(without_byte_order_mark(bytes));
  std::string plain = "solid part\n";
  std::string_view rest = text;
  const auto line = [&] { return 1 + std::count(text.begin(), text.end() - std::ssize(rest), '\n'); };
  int corners = 0;
  bool open = true;
  for (std::string_view word = take_word(rest); !word.empty(); word = take_word(rest)) {
    if (word == "solid" || word == "endsolid") {
      open = word == "solid";
      rest.remove_prefix(std::min(rest.find_first_of("\r\n"), rest.size()));
    } else if (word == "endfacet") {
      if (corners != 3) import.refuse("line {}: a facet has {} vertices", line(), corners);
      plain += "endfacet\n";
      corners = 0;
    } else if (word == "vertex") {
      plain += corners++ == 0 ? "facet normal 0 0 0 vertex" : " vertex";
      for (int i = 0; i < 3; ++i) {
        word = take_word(rest);
        if (word.empty()) break;
        const std::optional<double> number = parse_number(word);
        if (!number) import.refuse("line {}: '{}' is not a number", line(), printable(word));
        plain.append(" ").append(std::isfinite(*number) ? word : "nan");
      }
      plain += ' ';
    }
  }
  if (open || corners > 0) import.refuse("line {}: the file is cut short before 'endsolid'", line());
  if (!plain.ends_with("endfacet\n")) import.refuse("the file has no faces");
  return plain + "endsolid\n";
}

}  // namespace

void read_stl(std::string bytes, Import& import) {
  bytes = is_text_stl(bytes) ? plain_text_stl(bytes, import) : exact_binary_stl(std::move(bytes), import);
  const AssimpScene scene(bytes, "stl", import);
  bytes = std::string();
  // The stored normals only repeat the faces' own, and no two programs agree on the colours.
  Mesh mesh{.name = import.file.filename().string(), .positions = vertices_of(*scene->mMeshes[0]).positions};
  check_faces(*scene->mMeshes[0], import);
  add_faces(*scene->mMeshes[0], mesh);
  check_triangle_count(mesh.triangles.size(), import);
  mesh.materials.assign(mesh.triangles.size(), append(import.scene.materials, default_material(false)));
  import.model.objects.push_back({.shape = MeshInstance{append(import.scene.meshes, std::move(mesh))}});
}

}  // namespace cutrace
