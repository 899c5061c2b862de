#include <algorithm>
#include <cstring>

#include "host/import/formats.h"
#include "host/import/geometry/vertices.h"
#include "host/import/statements.h"
#include "host/import/words.h"
#include "host/system/fail.h"

namespace cutrace {
namespace {

constexpr std::size_t stl_title_bytes = 80;
constexpr std::size_t stl_header_bytes = stl_title_bytes + sizeof(std::uint32_t);
constexpr std::size_t stl_facet_bytes = 50;

/// The header of a binary file may begin with "solid" too, but its count always holds a control character.
bool is_text_stl(std::string_view bytes) {
  const auto is_control = [](unsigned char letter) { return letter < ' ' && !is_blank(static_cast<char>(letter)); };
  const std::string_view head = without_byte_order_mark(bytes.substr(0, stl_header_bytes));
  const bool utf16 = head.starts_with("\xff\xfes");
  return utf16 || (lower_case(trimmed(head)).starts_with("solid") && std::ranges::none_of(head, is_control));
}

/// Returns the facets of a binary file. One that was written as a stream, or added to, has more than its header counts.
std::string_view stl_facets(std::string_view bytes, Import& import) {
  if (bytes.size() < stl_header_bytes) import.refuse("not an STL, or cut short: it has {} bytes", bytes.size());
  std::uint32_t count = 0;
  std::memcpy(&count, &bytes[stl_title_bytes], sizeof(count));
  bytes.remove_prefix(stl_header_bytes);
  const std::size_t held = bytes.size() / stl_facet_bytes;
  if (held < count) import.refuse("not an STL, or cut short: it holds {} of its {} triangles", held, count);
  if (held == count || bytes.size() % stl_facet_bytes != 0) return bytes.substr(0, count * stl_facet_bytes);
  import.note_repair("read the triangles that the header does not count: {}", held - count);
  return bytes;
}

/// A facet holds a normal, three corners and two bytes of attributes.
std::vector<glm::vec3> binary_stl_corners(std::string_view bytes, Import& import) {
  const std::string_view facets = stl_facets(bytes, import);
  std::vector<glm::vec3> corners(facets.size() / stl_facet_bytes * 3);
  for (std::size_t i = 0; i < corners.size() / 3; ++i) {
    std::memcpy(&corners[3 * i], &facets[i * stl_facet_bytes + sizeof(glm::vec3)], 3 * sizeof(glm::vec3));
  }
  return corners;
}

std::vector<glm::dvec3> text_stl_corners(const StatementText& text) {
  std::vector<glm::dvec3> corners;
  std::size_t finished = 0;
  std::string_view rest = without_byte_order_mark(text.whole());
  const auto refuse = [&](const std::string& cause) {
    fail("{}: {}", text.place(std::to_address(rest.begin())), cause);
  };
  const auto take_number = [&] {
    const std::string_view word = take_word(rest);
    const std::optional<double> number = parse_number(word);
    if (!number) refuse(word.empty() ? "the file is cut short" : fmt::format("'{}' is not a number", printable(word)));
    return number.value_or(0);
  };
  bool open = true;
  bool after_end = false;  // Some exporters write "end solid" and "end facet".
  for (std::string word; !(word = lower_case(take_word(rest))).empty(); after_end = word == "end") {
    if (after_end) word.insert(0, "end");
    if (word == "solid" || word == "endsolid") {
      open = word == "solid";
      rest.remove_prefix(std::min(rest.find_first_of("\r\n"), rest.size()));
    } else if (word == "endfacet") {
      if (corners.size() != finished + 3) refuse(fmt::format("a facet has {} vertices", corners.size() - finished));
      finished = corners.size();
    } else if (word == "vertex") {
      glm::dvec3& corner = corners.emplace_back();
      for (int axis = 0; axis < 3; ++axis) corner[axis] = take_number();
    }
  }
  if (open || corners.size() != finished) refuse("the file is cut short before 'endsolid'");
  return corners;
}

/// Makes a triangle of each three positions, and keeps each point once: the file repeats it about six times.
void join_corners(Mesh& mesh) {
  std::vector<std::uint32_t> vertices = welded_vertices(mesh);
  std::vector<glm::vec3> points;
  mesh.triangles.resize(vertices.size() / 3);
  for (std::size_t i = 0; i < vertices.size(); ++i) {
    vertices[i] = vertices[i] == i ? append(points, mesh.positions[i]) : vertices[vertices[i]];
    mesh.triangles[i / 3][static_cast<int>(i % 3)] = vertices[i];
  }
  mesh.positions = std::move(points);
}

}  // namespace

// The stored normals only repeat the faces' own, and no two programs agree on the colours.
void read_stl(std::string bytes, Import& import) {
  Mesh mesh;
  if (is_text_stl(bytes)) {
    set_positions(mesh, text_stl_corners(StatementText(std::move(bytes), import.file)));
  } else {
    mesh.positions = binary_stl_corners(std::exchange(bytes, {}), import);
  }
  check_triangle_count(mesh.positions.size() / 3, import);
  join_corners(mesh);
  mesh.materials.assign(mesh.triangles.size(), append(import.scene.materials, default_material(false)));
  add_only_mesh(std::move(mesh), import);
}

}  // namespace cutrace
