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

std::size_t count_triangles(const Gltf& gltf, const tinygltf::Primitive& primitive) {
  const int corners =
      primitive.attributes.at(primitive.attributes.contains(Gltf::indices) ? Gltf::indices : "POSITION");
  const std::size_t count = gltf.item(gltf.model.accessors, corners, "accessor").count;
  return std::min(triangles_in(count, primitive.mode), 1000 * limits::triangles);  // A sum of these cannot wrap.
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
    if (pose_.still_joints != nullptr && accessors_.contains("JOINTS_0")) apply_skin(positions);
    set_positions(mesh_, positions);
    read_uvs();
    mesh_.colors = morphed<glm::vec4>("COLOR_0");
    set_material();
    return std::move(mesh_);
  }

  /// Adds the offsets of the targets whose weights have keys. Call it after `read`, as the one below.
  void add_morph_offsets(std::uint32_t first_vertex, std::vector<MorphTarget>& targets) const {
    for (std::size_t k = 0; k < std::min(targets.size(), primitive_.targets.size()); ++k) {
      if (!targets[k].weight.animated()) continue;
      const auto offsets = [&](const char* name) {
        std::vector<glm::vec3> values(vertices_.size(), glm::vec3(0));
        add_target(k, name, 1, values);
        return values;
      };
      const std::array lists{offsets("POSITION"), offsets("NORMAL"), offsets("TANGENT")};
      for (std::uint32_t i = 0; i < vertices_.size(); ++i)
        add_morph_offset({first_vertex + i, lists[0][i], lists[1][i], lists[2][i]}, targets[k]);
    }
  }

  /// A primitive that names no joints follows the skin's last, which stands for the model's own space.
  void add_skin_weights(std::uint32_t first_vertex, FileSkin& skin) const {
    const auto add = [&](std::uint32_t i, std::size_t joint, double weight) {
      skin.weights.push_back({first_vertex + i, static_cast<std::uint32_t>(joint), weight});
    };
    if (accessors_.contains("JOINTS_0")) return for_weights(pose_.joints.size(), add);
    for (std::uint32_t i = 0; i < vertices_.size(); ++i) add(i, pose_.joints.size(), 1);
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
    // Asking the material is slow, and matters only where there is a later set than the first.
    const auto later = primitive_.attributes.upper_bound("TEXCOORD_0");
    const bool has_choice = later != primitive_.attributes.end() && later->first.starts_with("TEXCOORD_") &&
                            gltf_.import.options.materials && primitive_.material >= 0;
    const std::array<int, 2> sets = has_choice ? gltf_uv_sets(gltf_, primitive_.material) : std::array{0, 1};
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

  template <class T>
  void add_target(std::size_t target, const std::string& name, double weight, std::vector<T>& values) const {
    if (weight == 0 || !primitive_.targets[target].contains(name)) return;
    const Accessor offsets(gltf_, primitive_.targets[target].at(name));
    check_size(offsets, "a morph target's " + name);
    const glm::dvec4 weights(glm::dvec3(weight), offsets.components() == 4 ? weight : 0);
    for (std::size_t i = 0; i < values.size(); ++i) values[i] += T(weights * offsets[vertices_[i]]);
  }

  /// Returns an attribute with its morph targets applied, or nothing if the primitive lacks it. The targets whose
  /// weights have keys are left out of the attributes that a Deformation moves, and count in the others as at time 0.
  template <class T>
  [[nodiscard]] std::vector<T> morphed(const std::string& name) const {
    const auto entry = accessors_.find(name);
    if (entry == accessors_.end()) return {};
    check_size(entry->second, name);
    std::vector<T> values(vertices_.size());
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = T(entry->second[vertices_[i]]);
    const bool deformed = name == "POSITION" || name == "NORMAL" || name == "TANGENT";
    for (std::size_t k = 0; k < std::min(pose_.weights.size(), primitive_.targets.size()); ++k) {
      if (!deformed || !pose_.weights[k].animated()) add_target(k, name, pose_.weights[k].at(0), values);
    }
    return values;
  }

  /// Calls `visit(vertex, joint, weight)` for each weight that is not zero.
  void for_weights(std::size_t joint_count, const auto& visit) const {
    constexpr int max_sets = limits::vertex_joints;  // Each holds four, and exporters put the strongest first.
    for (int set = 0; set < max_sets && accessors_.contains(fmt::format("JOINTS_{}", set)); ++set) {
      const auto numbers = morphed<glm::dvec4>(fmt::format("JOINTS_{}", set));
      const auto weights = morphed<glm::dvec4>(fmt::format("WEIGHTS_{}", set));
      for (std::uint32_t i = 0; i < weights.size(); ++i) {
        for (int k = 0; k < 4; ++k) {
          if (weights[i][k] == 0) continue;
          if (!(numbers[i][k] >= 0 && numbers[i][k] < static_cast<double>(joint_count)))
            refuse(fmt::format("joint {} is out of range: there are {}", numbers[i][k], joint_count));
          visit(i, static_cast<std::size_t>(numbers[i][k]), weights[i][k]);
        }
      }
    }
  }

  /// Returns for each vertex the weighted mean of its joints' matrices.
  [[nodiscard]] std::vector<glm::dmat4> blend_joints() const {
    const std::vector<glm::dmat4>& joints = *pose_.still_joints;
    std::vector<glm::dmat4> blends(vertices_.size(), glm::dmat4(0));
    for_weights(joints.size(),
                [&](std::size_t i, std::size_t joint, double weight) { blends[i] += weight * joints[joint]; });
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
    if (has_triangles(primitive)) triangles += count_triangles(gltf, primitive);
    if (primitive.mode < TINYGLTF_MODE_TRIANGLES)
      gltf.import.leave_out(primitive.mode == TINYGLTF_MODE_POINTS ? "points" : "lines");
  }
  return triangles;
}

std::size_t count_morph_offsets(const Gltf& gltf, const GltfPose& pose) {
  const std::size_t targets = std::ranges::count_if(pose.weights, &Number::animated);
  std::size_t offsets = 0;
  for (const tinygltf::Primitive& primitive : gltf.item(gltf.model.meshes, pose.mesh, "mesh").primitives) {
    if (targets == 0 || !has_triangles(primitive)) continue;
    const std::size_t vertices = gltf.item(gltf.model.accessors, primitive.attributes.at("POSITION"), "accessor").count;
    offsets += std::min({vertices, 3 * count_triangles(gltf, primitive), limits::morph_offsets}) *
               std::min(targets, primitive.targets.size());
  }
  return offsets;
}

GltfMesh read_gltf_mesh(const Gltf& gltf, const GltfPose& pose) {
  const tinygltf::Mesh& source = gltf.item(gltf.model.meshes, pose.mesh, "mesh");
  Mesh mesh{.name = source.name.empty() ? fmt::format("mesh {}", pose.mesh) : source.name};
  std::vector<MorphTarget> targets;
  targets.reserve(pose.weights.size());
  for (const Number& weight : pose.weights) targets.push_back({weight});
  FileSkin skin{pose.joints};
  for (const tinygltf::Primitive& primitive : source.primitives) {
    if (!has_triangles(primitive)) continue;
    PrimitiveReader reader(gltf, primitive, pose);
    Mesh part = reader.read();
    const auto first_vertex = static_cast<std::uint32_t>(mesh.positions.size());
    reader.add_morph_offsets(first_vertex, targets);
    if (!pose.joints.empty()) reader.add_skin_weights(first_vertex, skin);
    join_meshes(mesh, std::move(part));
  }
  std::erase_if(targets, [](const MorphTarget& target) { return target.offsets.empty(); });
  mesh.deformation.targets = std::move(targets);
  if (pose.joints.empty()) return {std::move(mesh)};
  skin.joints.emplace_back();
  const int carrier = bind_skin(std::move(skin), mesh, gltf.import);
  return {std::move(mesh), carrier};
}

}  // namespace cutrace
