#include "host/import/gltf/parts.h"

#include <algorithm>
#include <numeric>

#include "host/import/geometry/vertices.h"
#include "host/import/gltf/accessor.h"
#include "host/system/limits.h"

namespace cutrace {
namespace {

bool has_triangles(const tinygltf::Primitive& primitive) {
  return primitive.mode >= TINYGLTF_MODE_TRIANGLES && primitive.mode <= TINYGLTF_MODE_TRIANGLE_FAN &&
         primitive.attributes.contains("POSITION");
}

std::size_t triangles_in(std::size_t corners, int mode) {
  return mode == TINYGLTF_MODE_TRIANGLES ? corners / 3 : std::max<std::size_t>(corners, 2) - 2;
}

class PrimitiveReader {
 public:
  PrimitiveReader(const Gltf& gltf, const tinygltf::Primitive& primitive, const GltfPose& pose)
      : gltf_(gltf),
        primitive_(primitive),
        pose_(pose),
        accessors_(primitive_accessors(gltf, primitive)),
        vertex_count_(accessors_.at("POSITION").size()) {}

  Mesh read() {
    read_triangles();
    pick_vertices();
    std::vector<glm::dvec3> positions = morphed<glm::dvec3>("POSITION");
    mesh_.normals = morphed<glm::vec3>("NORMAL");
    if (!mesh_.normals.empty()) mesh_.tangents = morphed<glm::vec4>("TANGENT");
    if (pose_.joints != nullptr && accessors_.contains("JOINTS_0")) apply_skin(positions);
    set_positions(mesh_, positions);
    read_uvs();
    mesh_.colors = morphed<glm::vec4>("COLOR_0");
    set_material();
    return std::move(mesh_);
  }

 private:
  [[noreturn]] void refuse(const std::string& cause) const { gltf_.import.refuse("mesh {}: {}", pose_.mesh, cause); }

  void read_triangles() {
    const bool indexed = accessors_.contains(Gltf::indices);
    const Accessor& corners = accessors_.at(indexed ? Gltf::indices : "POSITION");
    if (indexed && !corners.holds_indices()) refuse("its indices are not unsigned integers");
    // Zeros make no triangle, so each that can be seen needs something stored.
    if (corners.size() / 4 > corners.stored())
      refuse(fmt::format("it claims {} corners that it does not hold", corners.size()));
    const auto corner = [&](std::size_t i) {
      const auto vertex = static_cast<std::uint32_t>(indexed ? corners.number(i) : static_cast<double>(i));
      if (vertex >= vertex_count_)
        refuse(fmt::format("vertex {} is out of range: there are {}", vertex, vertex_count_));
      return vertex;
    };
    mesh_.triangles.resize(triangles_in(corners.size(), primitive_.mode));
    for (std::size_t i = 0; i < mesh_.triangles.size(); ++i) {
      if (primitive_.mode == TINYGLTF_MODE_TRIANGLES) {
        mesh_.triangles[i] = {corner(3 * i), corner(3 * i + 1), corner(3 * i + 2)};
      } else if (primitive_.mode == TINYGLTF_MODE_TRIANGLE_STRIP) {
        mesh_.triangles[i] = {corner(i), corner(i + 1 + i % 2), corner(i + 2 - i % 2)};
      } else {
        mesh_.triangles[i] = {corner(i + 1), corner(i + 2), corner(0)};
      }
    }
  }

  /// Primitives often share one long list of vertices, of which each uses a few.
  void pick_vertices() {
    if (vertex_count_ <= 3 * mesh_.triangles.size()) {
      vertices_.resize(vertex_count_);
      std::iota(vertices_.begin(), vertices_.end(), 0);
      return;
    }
    for (const glm::uvec3& triangle : mesh_.triangles)
      vertices_.insert(vertices_.end(), {triangle.x, triangle.y, triangle.z});
    std::ranges::sort(vertices_);
    vertices_.erase(std::unique(vertices_.begin(), vertices_.end()), vertices_.end());
    for (glm::uvec3& triangle : mesh_.triangles) {
      for (int i = 0; i < 3; ++i) triangle[i] = std::ranges::lower_bound(vertices_, triangle[i]) - vertices_.begin();
    }
  }

  void read_uvs() {
    const bool textured = gltf_.import.options.materials && primitive_.material >= 0;
    const std::array<int, 2> sets = textured ? gltf_uv_sets(gltf_, primitive_.material) : std::array{0, 1};
    mesh_.uvs = morphed<glm::vec2>(fmt::format("TEXCOORD_{}", sets[0]));
    if (mesh_.uvs.empty()) mesh_.uvs = morphed<glm::vec2>("TEXCOORD_0");
    mesh_.second_uvs = morphed<glm::vec2>(fmt::format("TEXCOORD_{}", sets[1]));
    for (std::vector<glm::vec2>* uvs : {&mesh_.uvs, &mesh_.second_uvs}) {
      for (glm::vec2& uv : *uvs) uv.y = 1 - uv.y;
    }
  }

  void check_size(const Accessor& accessor, const std::string& name) const {
    if (accessor.size() < vertex_count_) {
      refuse(fmt::format("{} has {} elements for {} vertices", name, accessor.size(), vertex_count_));
    }
  }

  /// Returns an attribute with its morph targets applied, or nothing if the primitive lacks it.
  template <class T>
  [[nodiscard]] std::vector<T> morphed(const std::string& name) const {
    const auto entry = accessors_.find(name);
    if (entry == accessors_.end()) return {};
    check_size(entry->second, name);
    std::vector<T> values(vertices_.size());
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = T(entry->second[vertices_[i]]);
    for (std::size_t k = 0; k < std::min(pose_.weights.size(), primitive_.targets.size()); ++k) {
      if (pose_.weights[k] == 0 || !primitive_.targets[k].contains(name)) continue;
      const Accessor offsets(gltf_, primitive_.targets[k].at(name));
      check_size(offsets, "a morph target's " + name);
      const glm::dvec4 weight(glm::dvec3(pose_.weights[k]), offsets.components() == 4 ? pose_.weights[k] : 0);
      for (std::size_t i = 0; i < values.size(); ++i) values[i] += T(weight * offsets[vertices_[i]]);
    }
    return values;
  }

  /// Returns for each vertex the weighted mean of its joints' matrices.
  [[nodiscard]] std::vector<glm::dmat4> blend_joints() const {
    const std::vector<glm::dmat4>& joints = *pose_.joints;
    std::vector<glm::dmat4> blends(vertices_.size(), glm::dmat4(0));
    for (int set = 0; accessors_.contains(fmt::format("JOINTS_{}", set)); ++set) {
      const auto numbers = morphed<glm::dvec4>(fmt::format("JOINTS_{}", set));
      const auto weights = morphed<glm::dvec4>(fmt::format("WEIGHTS_{}", set));
      for (std::size_t i = 0; i < weights.size(); ++i) {
        for (int k = 0; k < 4; ++k) {
          if (weights[i][k] == 0) continue;
          if (!(numbers[i][k] >= 0 && numbers[i][k] < static_cast<double>(joints.size()))) {
            refuse(fmt::format("joint {} is out of range: there are {}", numbers[i][k], joints.size()));
          }
          blends[i] += weights[i][k] * joints[static_cast<std::size_t>(numbers[i][k])];
        }
      }
    }
    for (glm::dmat4& blend : blends) blend = blend[3][3] > 0 ? blend / blend[3][3] : joints[0];
    return blends;
  }

  void apply_skin(std::vector<glm::dvec3>& positions) {
    const std::vector<glm::dmat4> blends = blend_joints();
    const auto mirrors = [&](std::size_t i) { return glm::determinant(glm::dmat3(blends[i])) < 0; };
    for (std::size_t i = 0; i < positions.size(); ++i) {
      positions[i] = blends[i] * glm::dvec4(positions[i], 1);
      const glm::dmat3 linear(blends[i]);
      if (!mesh_.normals.empty()) mesh_.normals[i] = unit_or_zero(glm::dvec3(mesh_.normals[i]) * glm::inverse(linear));
      if (!mesh_.tangents.empty()) {
        mesh_.tangents[i] = {unit_or_zero(linear * glm::dvec3(mesh_.tangents[i])),
                             mesh_.tangents[i].w * (mirrors(i) ? -1 : 1)};
      }
    }
    for (glm::uvec3& triangle : mesh_.triangles) {
      if (mirrors(triangle.x)) std::swap(triangle.y, triangle.z);
    }
  }

  void set_material() {
    const std::vector<tinygltf::Material>& materials = gltf_.model.materials;
    const bool named = primitive_.material >= 0;
    const int fallback = static_cast<int>(materials.size()) + (mesh_.colors.empty() ? 0 : 1);
    mesh_.materials.assign(mesh_.triangles.size(), named ? primitive_.material : fallback);
    const std::string mode = named ? gltf_.item(materials, primitive_.material, "material").alphaMode : "";
    if (mode != "BLEND" && mode != "MASK") {
      for (glm::vec4& color : mesh_.colors) color.w = 1;
    }
  }

  const Gltf& gltf_;
  const tinygltf::Primitive& primitive_;
  const GltfPose& pose_;
  std::map<std::string, Accessor> accessors_;
  std::size_t vertex_count_;
  std::vector<std::uint32_t> vertices_;  ///< The file's number for each vertex of the mesh.
  Mesh mesh_;
};

}  // namespace

std::size_t count_triangles(const Gltf& gltf, int mesh) {
  std::size_t triangles = 0;
  for (const tinygltf::Primitive& primitive : gltf.item(gltf.model.meshes, mesh, "mesh").primitives) {
    if (!has_triangles(primitive)) continue;
    const int corners =
        primitive.attributes.at(primitive.attributes.contains(Gltf::indices) ? Gltf::indices : "POSITION");
    const std::size_t count = gltf.item(gltf.model.accessors, corners, "accessor").count;
    triangles += std::min(triangles_in(count, primitive.mode), 1000 * limits::triangles);  // The sum cannot wrap.
  }
  return triangles;
}

Mesh read_gltf_mesh(const Gltf& gltf, const GltfPose& pose) {
  const tinygltf::Mesh& source = gltf.item(gltf.model.meshes, pose.mesh, "mesh");
  Mesh mesh{.name = source.name.empty() ? fmt::format("mesh {}", pose.mesh) : source.name};
  for (const tinygltf::Primitive& primitive : source.primitives) {
    if (has_triangles(primitive)) join_meshes(mesh, PrimitiveReader(gltf, primitive, pose).read());
  }
  return mesh;
}

}  // namespace cutrace
