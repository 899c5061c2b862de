#include <algorithm>
#include <array>
#include <cmath>
#include <glm/gtc/type_ptr.hpp>
#include <numeric>

#include "host/import/formats.h"
#include "host/import/geometry/polygons.h"
#include "host/import/geometry/vertices.h"
#include "host/import/ply/ply_header.h"
#include "host/import/texture_set.h"
#include "host/import/words.h"

namespace cutrace {
namespace {

/// The values in a PLY file. An attribute that the file lacks is empty.
struct PlyData {
  std::vector<glm::dvec3> positions;
  std::vector<glm::vec3> normals;
  std::vector<glm::vec2> uvs;
  std::vector<glm::vec3> vertex_colors;  ///< Integers are scaled to 1.
  Faces faces;
  std::vector<glm::vec2> corner_uvs;
  std::vector<glm::vec3> face_colors;
  std::vector<double> face_textures;  ///< Indices into `textures`, which may be out of range.
  std::vector<std::string> textures;
};

class PlyParser {
 public:
  PlyParser(std::string_view bytes, const Import& import)
      : rest_(bytes), import_(import), header_(take_ply_header(rest_, import)) {}

  PlyData parse() {
    for (const PlyElement& element : header_.elements) read_element(element);
    if (is_text_ && parse_number(take_word(rest_))) import_.refuse("it holds more numbers than its header declares");
    data_.textures = header_.textures;
    return std::move(data_);
  }

 private:
  [[nodiscard]] const PlyElement* find_element(std::string_view name, PlyUse use) const {
    for (const PlyElement& element : header_.elements) {
      if (element.name == name && element.has[use] && element.count > 0) return &element;
      if (element.name == "tristrips") import_.refuse("triangle strips in a PLY are not read");
    }
    import_.refuse("the file has no faces; points and lines are not drawn");
  }

  [[noreturn]] void refuse(const std::string& cause) const {
    import_.refuse("{} {} of {}: {}", printable(element_->name), row_, element_->count, cause);
  }

  double take(const PlyType& type, int use = ply_unused) {
    if (is_text_) return take_text(type, use);
    if (rest_.size() < type.size) refuse("the file is cut short");
    const char* bytes = rest_.data();
    rest_.remove_prefix(type.size);
    if (!is_big_endian_) return type.decode(bytes);
    std::array<char, 8> swapped{};
    std::reverse_copy(bytes, bytes + type.size, swapped.begin());
    return type.decode(swapped.data());
  }

  /// Reads a number from text. Indices, normals and uvs are rounded to their declared type, and the rest is kept exact.
  double take_text(const PlyType& type, int use) {
    const std::string_view word = take_word(rest_);
    if (word.empty()) refuse("the file is cut short");
    const std::optional<double> value = parse_number(word);
    if (!value) refuse(fmt::format("'{}' is not a number", printable(word)));
    const bool is_integer = type.white != 1;
    if (use == ply_corners && is_integer) return std::rint(*value);
    if (use < ply_normal || use >= ply_unused) return *value;
    if (!std::isfinite(*value)) return 0;
    if (is_integer) return std::rint(*value);
    return type.size == sizeof(float) ? round_like_assimp<float>(word) : round_like_assimp<double>(word);
  }

  void read_list(const PlyProperty& property) {
    const double length = take(*property.length);
    if (!(length >= 0 && length <= static_cast<double>(rest_.size()) && length == std::floor(length))) {
      refuse(fmt::format("the file is cut short: it cannot hold a list of {}", length));
    }
    const int use = element_ == faces_ ? property.use : ply_unused;
    for (std::size_t i = 0; i < static_cast<std::size_t>(length); ++i) {
      const double value = take(*property.type, use);
      if (use == ply_corners) {
        if (!(value >= 0 && value < static_cast<double>(vertices_->count))) {
          refuse(fmt::format("vertex {} is out of range: there are {}", value, vertices_->count));
        }
        data_.faces.corners.push_back(static_cast<std::uint32_t>(value));
      } else if (use == ply_corner_uvs) {
        if (i % 2 == 0) data_.corner_uvs.emplace_back(0);
        data_.corner_uvs.back()[static_cast<int>(i % 2)] = static_cast<float>(value);
      }
    }
    if (use == ply_corners) data_.faces.sizes.push_back(static_cast<std::uint32_t>(length));
  }

  void read_element(const PlyElement& element) {
    element_ = &element;
    const bool has_colors = element.has[ply_color] && element.has[ply_color + 1] && element.has[ply_color + 2];
    const bool has_normals = element.has[ply_normal] || element.has[ply_normal + 1] || element.has[ply_normal + 2];
    for (row_ = 0; row_ < element.count && !element.properties.empty(); ++row_) {
      std::array<double, ply_unused + 1> row{};
      for (const PlyProperty& property : element.properties) {
        if (property.length != nullptr) {
          read_list(property);
        } else {
          const bool is_color = property.use >= ply_color && property.use < ply_color + 3;
          row[property.use] = take(*property.type, property.use) / (is_color ? property.type->white : 1);
        }
      }
      if (&element == vertices_) {
        data_.positions.push_back(glm::make_vec3(&row[ply_position]));
        if (has_normals) data_.normals.emplace_back(glm::make_vec3(&row[ply_normal]));
        if (element.has[ply_uv] || element.has[ply_uv + 1]) data_.uvs.emplace_back(glm::make_vec2(&row[ply_uv]));
        if (has_colors) data_.vertex_colors.emplace_back(glm::make_vec3(&row[ply_color]));
      } else if (&element == faces_) {
        if (has_colors) data_.face_colors.emplace_back(glm::make_vec3(&row[ply_color]));
        if (element.has[ply_corner_uvs]) data_.corner_uvs.resize(data_.faces.corners.size(), glm::vec2(0));
        if (element.has[ply_texture]) data_.face_textures.push_back(row[ply_texture]);
      }
    }
  }

  std::string_view rest_;
  const Import& import_;
  PlyHeader header_;
  bool is_text_ = header_.format == "ascii";
  bool is_big_endian_ = header_.format == "binary_big_endian";
  const PlyElement* vertices_ = find_element("vertex", ply_position);
  const PlyElement* faces_ = find_element("face", ply_corners);
  const PlyElement* element_ = nullptr;  ///< The one that is being read.
  std::size_t row_ = 0;
  PlyData data_;
};

/// Whether the faces' colours are shown, and not the vertices'. MeshLab writes both kinds of colour, and leaves the one
/// that is not in use all alike.
bool shows_face_colors(const PlyData& ply) {
  const auto varies = [](const auto& colors) {
    return std::ranges::adjacent_find(colors, std::not_equal_to{}) != colors.end();
  };
  if (ply.face_colors.empty() || ply.vertex_colors.empty()) return !ply.face_colors.empty();
  return varies(ply.face_colors) || (!varies(ply.vertex_colors) && ply.face_colors[0] != glm::vec3(1));
}

/// Gives each corner of each face a vertex of its own, to hold what belongs to the face.
void split_corners(PlyData& ply, Mesh& mesh) {
  std::vector<std::uint32_t>& corners = ply.faces.corners;
  mesh.positions = gather(mesh.positions, corners);
  mesh.normals = gather(mesh.normals, corners);
  mesh.uvs = ply.corner_uvs.empty() ? gather(mesh.uvs, corners) : ply.corner_uvs;
  mesh.colors = gather(mesh.colors, corners);
  std::iota(corners.begin(), corners.end(), 0);
  if (!shows_face_colors(ply)) return;
  mesh.colors.clear();
  auto size = ply.faces.sizes.begin();
  for (const glm::vec4& color : scan_colors(ply.face_colors)) mesh.colors.insert(mesh.colors.end(), *size++, color);
}

/// Makes one material for each of the header's textures, after the default.
void set_ply_materials(const PlyData& ply, Mesh& mesh, Import& import) {
  std::vector<Material>& materials = import.scene.materials;
  materials.push_back(default_material(!mesh.colors.empty()));
  const std::span<const std::string> names = mesh.uvs.empty() ? std::span<const std::string>() : ply.textures;
  TextureSet textures(import);
  for (const std::string& name : names) textures.add_file(name, import.file.parent_path());
  textures.decode();
  for (const std::string& name : names) {
    const int bitmap = textures.bitmap(textures.add_file(name, import.file.parent_path()));
    materials.push_back(bitmap < 0 ? Material(materials[0]) : matte(name, glm::dvec3(1)));
    materials.back().texture(Slot::color).bitmap = bitmap;
  }
  for (std::size_t face = 0; face < ply.faces.sizes.size(); ++face) {
    const double texture = ply.face_textures.empty() ? 0 : ply.face_textures[face];
    const int material =
        texture >= 0 && texture < static_cast<double>(names.size()) ? static_cast<int>(texture) + 1 : 0;
    mesh.materials.insert(mesh.materials.end(), std::max(ply.faces.sizes[face], 2U) - 2, material);
  }
  prefer_textures_to_colors(mesh, materials);
}

}  // namespace

void read_ply(std::string bytes, Import& import) {
  PlyData ply = PlyParser(std::exchange(bytes, {}), import).parse();
  Mesh mesh{.normals = std::move(ply.normals), .uvs = std::move(ply.uvs), .colors = scan_colors(ply.vertex_colors)};
  set_positions(mesh, ply.positions);
  if (shows_face_colors(ply) || !ply.corner_uvs.empty()) split_corners(ply, mesh);
  triangulate(ply.faces, mesh, import);
  if (import.options.materials) set_ply_materials(ply, mesh, import);
  add_only_mesh(std::move(mesh), import);
}

}  // namespace cutrace
