#include <algorithm>
#include <map>

#include "host/import/formats.h"
#include "host/import/geometry/vertices.h"
#include "host/import/obj/mtl.h"
#include "host/import/obj/obj_text.h"

namespace cutrace {
namespace {

/// Numbers names in the order of their first use.
class NameList {
 public:
  int number(const std::string& name) {
    const auto [entry, is_new] = numbers_.try_emplace(name, static_cast<int>(names_.size()));
    if (is_new) names_.push_back(name);
    return entry->second;
  }
  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }

 private:
  std::map<std::string, int> numbers_;
  std::vector<std::string> names_;
};

/// Makes one vertex of each distinct corner. Those at a position are few, so they are found along a chain.
class CornerTable {
 public:
  explicit CornerTable(std::size_t positions) : latest_(positions, none) {
    corners_.reserve(positions);
    earlier_.reserve(positions);
  }

  std::uint32_t vertex(const ObjCorner& corner) {
    // The tip of a cone has thousands. A repeated vertex there is harmless, and a search of all of them is slow.
    constexpr int longest_search = 32;
    std::uint32_t& latest = latest_[corner.position];
    std::uint32_t known = latest;
    for (int step = 0; known != none && step < longest_search; ++step, known = earlier_[known]) {
      if (corners_[known].uv == corner.uv && corners_[known].normal == corner.normal) return known;
    }
    earlier_.push_back(latest);
    latest = append(corners_, corner);
    return latest;
  }

  [[nodiscard]] const std::vector<ObjCorner>& corners() const { return corners_; }

 private:
  static constexpr std::uint32_t none = ~0U;
  std::vector<std::uint32_t> latest_;
  std::vector<std::uint32_t> earlier_;
  std::vector<ObjCorner> corners_;
};

/// Walks the faces in order, under the settings in force. A corner in smoothing group g that has no normal gets the
/// normal index -2 - g.
struct ObjFaces {
  explicit ObjFaces(std::size_t positions) : table(positions) {}

  void add(const ObjPart& part) {
    for (const Polygon& polygon : part.polygons) {
      polygons.push_back({static_cast<std::uint32_t>(mesh.triangles.size()) + polygon.first_triangle, polygon.corners});
    }
    std::size_t done = 0;
    for (const ObjSetting& setting : part.settings) {
      add_triangles(std::span(part.corners).subspan(3 * done, 3 * (setting.triangle - done)));
      done = setting.triangle;
      if (setting.keyword == "mtllib") {
        libraries.number(setting.value);
      } else if (setting.keyword == "usemtl") {
        material = setting.value;
        has_usemtl = true;
      } else {
        const bool off = setting.value == "off" || setting.value == "0" || setting.value.empty();
        missing_normal = off ? -1 : -2 - groups.number(setting.value);
      }
    }
    add_triangles(std::span(part.corners).subspan(3 * done));
  }

  void add_triangles(std::span<const ObjCorner> corners) {
    if (corners.empty()) return;
    for (std::size_t i = 0; i < corners.size(); i += 3) {
      glm::uvec3& triangle = mesh.triangles.emplace_back();
      for (int k = 0; k < 3; ++k) {
        ObjCorner corner = corners[i + k];
        if (corner.normal < 0) corner.normal = missing_normal;
        triangle[k] = table.vertex(corner);
      }
    }
    mesh.materials.resize(mesh.triangles.size(), materials.number(material));
  }

  Mesh mesh;
  CornerTable table;
  std::vector<Polygon> polygons;
  NameList libraries;
  NameList materials;
  NameList groups;
  std::string material;
  bool has_usemtl = false;
  std::int32_t missing_normal = -1;
};

template <class T>
std::vector<T> gathered(const std::vector<T>& values, std::span<const ObjCorner> corners,
                        std::int32_t ObjCorner::* index) {
  std::vector<T> picked(values.empty() ? 0 : corners.size(), T(0));
  for (std::size_t i = 0; i < picked.size(); ++i) {
    if (corners[i].*index >= 0) picked[i] = values[corners[i].*index];
  }
  return picked;
}

/// The vertices of one position and one group share a normal, also across a seam of the texture.
void smooth_groups(Mesh& mesh, std::span<const ObjCorner> corners, std::size_t positions) {
  CornerTable table(positions);
  std::vector<std::uint32_t> shared(corners.size(), stays_flat);
  for (std::size_t i = 0; i < corners.size(); ++i) {
    if (corners[i].normal < -1) shared[i] = table.vertex({corners[i].position, -1, corners[i].normal});
  }
  smooth_normals(mesh, shared);
}

}  // namespace

void read_obj(std::string bytes, Import& import) {
  ObjText obj = parse_obj(StatementText(std::move(bytes), import.file));
  std::size_t triangles = 0;
  std::size_t short_faces = 0;
  for (const ObjPart& part : obj.parts) {
    triangles += part.corners.size() / 3;
    short_faces += part.short_faces;
  }
  check_triangle_count(triangles, import);
  if (short_faces > 0) import.note_repair("dropped faces of fewer than 3 corners: {}", short_faces);
  note_zero_normals(obj.normals, import);

  ObjFaces faces(obj.positions.size());
  Mesh& mesh = faces.mesh;
  mesh.name = import.file.filename().string();
  mesh.triangles.reserve(triangles);
  mesh.materials.reserve(triangles);
  for (ObjPart& part : obj.parts) faces.add(std::exchange(part, {}));

  const std::vector<ObjCorner>& corners = faces.table.corners();
  set_positions(mesh, gathered(obj.positions, corners, &ObjCorner::position));
  mesh.uvs = gathered(obj.uvs, corners, &ObjCorner::uv);
  mesh.normals = gathered(obj.normals, corners, &ObjCorner::normal);
  recut_polygons(mesh, faces.polygons);
  if (std::ranges::any_of(corners, [](const ObjCorner& corner) { return corner.normal < -1; })) {
    smooth_groups(mesh, corners, obj.positions.size());
  }
  if (import.options.materials) {
    mesh.colors = scan_colors(gathered(obj.colors, corners, &ObjCorner::position));
    read_obj_materials(faces.libraries.names(), faces.materials.names(), faces.has_usemtl, !mesh.colors.empty(),
                       import);
    prefer_textures_to_colors(mesh, import.scene.materials);
  }
  import.model.objects.push_back({.shape = MeshInstance{append(import.scene.meshes, std::move(mesh))}});
}

}  // namespace cutrace
