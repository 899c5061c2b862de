#include <algorithm>
#include <map>

#include "host/import/formats.h"
#include "host/import/geometry/polygons.h"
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
struct ObjWalk {
  /// Room is taken as for quads, since what stays untouched costs nothing.
  explicit ObjWalk(const ObjText& obj) : table(obj.positions.size()) {
    faces.corners.reserve(4 * obj.face_count);
    faces.sizes.reserve(obj.face_count);
    triangle_materials.reserve(2 * obj.face_count);
  }

  void add(const ObjRun& run) {
    if (run.keyword == "mtllib") libraries.number(run.value);
    if (run.keyword == "usemtl") material = run.value;
    if (run.keyword == "s") {
      const bool off = run.value == "off" || run.value == "0" || run.value.empty();
      missing_normal = off ? -1 : -2 - groups.number(run.value);
    }
    if (run.sizes.empty()) return;
    for (ObjCorner corner : run.corners) {
      if (corner.normal < 0) corner.normal = missing_normal;
      faces.corners.push_back(table.vertex(corner));
    }
    faces.sizes.insert(faces.sizes.end(), run.sizes.begin(), run.sizes.end());
    const std::size_t triangles = run.corners.size() - 2 * run.sizes.size();
    triangle_materials.insert(triangle_materials.end(), triangles, materials.number(material.value_or("")));
  }

  Faces faces;
  std::vector<std::int32_t> triangle_materials;
  CornerTable table;
  NameList libraries;
  NameList materials;
  NameList groups;
  std::optional<std::string> material;
  std::int32_t missing_normal = -1;
};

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
  ObjWalk walk(obj);
  std::size_t short_faces = 0;
  for (ObjPart& part : obj.parts) {
    short_faces += part.short_faces;
    if (part.has_points) import.leave_out("points");
    if (part.has_lines) import.leave_out("lines");
    for (const ObjRun& run : std::exchange(part.runs, {})) walk.add(run);
  }
  if (short_faces > 0) import.note_repair("dropped faces of fewer than 3 corners: {}", short_faces);
  const auto zeros = std::ranges::count(obj.normals, glm::vec3(0), unit_or_zero);
  if (zeros > 0) import.note_repair("gave the face's own normal in place of zero ones: {}", zeros);

  const std::vector<ObjCorner>& corners = walk.table.corners();
  Mesh mesh{.normals = gather(obj.normals, corners, &ObjCorner::normal),
            .uvs = gather(obj.uvs, corners, &ObjCorner::uv),
            .materials = std::move(walk.triangle_materials)};
  set_positions(mesh, gather(obj.positions, corners, &ObjCorner::position));
  triangulate(std::exchange(walk.faces, {}), mesh, import);
  if (std::ranges::any_of(corners, [](const ObjCorner& corner) { return corner.normal < -1; })) {
    smooth_groups(mesh, corners, obj.positions.size());
  }
  if (import.options.materials) {
    mesh.colors = scan_colors(gather(obj.colors, corners, &ObjCorner::position));
    read_obj_materials(walk.libraries.names(), walk.materials.names(), walk.material.has_value(), !mesh.colors.empty(),
                       import);
    prefer_textures_to_colors(mesh, import.scene.materials);
  }
  add_only_mesh(std::move(mesh), import);
}

}  // namespace cutrace
