#include <algorithm>
#include <glm/gtc/type_ptr.hpp>
#include <set>

#include "host/import/each_in_parallel.h"
#include "host/import/formats.h"
#include "host/import/gltf/accessor.h"
#include "host/import/gltf/parts.h"
#include "host/import/nodes.h"
#include "host/scene/pose.h"
#include "host/system/limits.h"

namespace cutrace {
namespace {

Transform own_transform(const tinygltf::Node& node) {
  return {.scale = glm::dvec3(vector_or(node.scale, glm::dvec4(1))),
          .orientation = unit_rotation(vector_or(node.rotation, {0, 0, 0, 1})),
          .translate = glm::dvec3(vector_or(node.translation, glm::dvec4(0)))};
}

glm::dmat4 own_matrix(const tinygltf::Node& node) {
  return node.matrix.size() == 16 ? glm::make_mat4(node.matrix.data()) : matrix_at(own_transform(node), 0);
}

/// Candela and lux are taken in the unit in which emission is radiance.
Shape punctual_light(const tinygltf::Light& light) {
  const glm::dvec3 power = glm::clamp(glm::dvec3(vector_or(light.color, glm::dvec4(1))) * light.intensity, 0.0, 1e15);
  if (light.type == "directional") return Sun{.direction = glm::dvec3(0, 0, 1), .irradiance = power, .angle = 0.0};
  if (light.type != "spot") return PointLight{.intensity = power};
  const double angle = std::clamp(glm::degrees(light.spot.outerConeAngle), 0.01, 90.0);
  return SpotLight{.bulb = {.intensity = power},
                   .direction = glm::dvec3(0, 0, -1),
                   .angle = angle,
                   .inner_angle = std::clamp(glm::degrees(light.spot.innerConeAngle), 0.0, angle)};
}

Camera camera_under(const tinygltf::Camera& source, int parent) {
  Camera camera{.position = glm::dvec3(0), .look_at = glm::dvec3(0, 0, -1), .parent = parent};
  if (source.type == "orthographic") {
    camera.height = std::clamp(2 * std::abs(source.orthographic.ymag), 1e-20, 1e20);
  } else {
    camera.fov = std::clamp(glm::degrees(source.perspective.yfov), 0.01, 179.0);
  }
  return camera;
}

/// Turns the nodes into the model's objects, and gathers the meshes that they need.
class GltfNodes {
 public:
  explicit GltfNodes(const Gltf& gltf)
      : gltf_(gltf),
        nodes_(gltf.model.nodes),
        model_(gltf.import.model),
        parents_(nodes_.size(), -1),
        objects_(nodes_.size(), -1) {
    for (int node = 0; node < std::ssize(nodes_); ++node) {
      for (const int child : nodes_[node].children) {
        gltf.item(nodes_, child, "node");
        parents_[child] = node;
      }
    }
    for (int node = 0; node < std::ssize(nodes_); ++node) {
      std::size_t depth = 1;
      for (int above = parents_[node]; above >= 0; above = parents_[above]) {
        if (above == node) gltf.import.refuse("the node {} is its own ancestor", node);
        check_depth(node, ++depth);
      }
    }
    tracks_ = read_gltf_animations(gltf);
    if (!gltf.import.options.posed) drop_pose_tracks();
    for (const int root : roots()) place(root, -1, 1, true);
    for (const auto& [pose, skin] : moving_skins_) poses_[pose].joints = moving_joints(skin);
  }

  [[nodiscard]] const std::vector<GltfPose>& poses() const { return poses_; }

 private:
  void check_depth(int node, std::size_t depth) const {
    if (depth > limits::nesting)
      gltf_.import.refuse("at the node {}, nodes nest deeper than the limit of {}", node, limits::nesting);
  }

  /// Whether any joint of the skin, or anything that carries one, has a track.
  [[nodiscard]] bool skin_moves(int skin) const {
    return std::ranges::any_of(gltf_.item(gltf_.model.skins, skin, "skin").joints, [&](int node) {
      for (gltf_.item(nodes_, node, "node"); node >= 0; node = parents_[node]) {
        if (tracks_.contains(node)) return true;
      }
      return false;
    });
  }

  /// Drops the tracks of morphs, of joints, and of what carries joints.
  void drop_pose_tracks() {
    for (auto& [node, tracks] : tracks_) tracks.weights.clear();
    for (const tinygltf::Skin& skin : gltf_.model.skins) {
      for (int node : skin.joints) {
        for (gltf_.item(nodes_, node, "node"); node >= 0; node = parents_[node]) tracks_.erase(node);
      }
    }
  }

  /// Adds a group with the node's transform and tracks.
  int add_group(int index, int parent) {
    const tinygltf::Node& node = nodes_[index];
    const int object = node.matrix.size() == 16
                           ? add_matrix_node(own_matrix(node), parent, gltf_.import)
                           : append(model_.objects, {.transform = own_transform(node), .parent = parent});
    if (const auto moving = tracks_.find(index); moving != tracks_.end()) {
      Transform& transform = model_.objects[object].transform;
      transform.scale = moving->second.scale.value_or(transform.scale);
      transform.orientation = moving->second.orientation.value_or(transform.orientation);
      transform.translate = moving->second.translate.value_or(transform.translate);
    }
    return objects_[index] = object;
  }

  /// A joint that lies outside the scene gets its groups here.
  int object_of(int node) {
    if (node < 0) return -1;
    return objects_[node] >= 0 ? objects_[node] : add_group(node, object_of(parents_[node]));
  }

  [[nodiscard]] std::set<int> roots() const {
    const tinygltf::Model& file = gltf_.model;
    std::set<int> listed;
    if (file.scenes.empty()) {
      for (int i = 0; i < static_cast<int>(nodes_.size()); ++i) listed.insert(i);
    } else {
      const std::vector<int>& named = gltf_.item(file.scenes, std::max(file.defaultScene, 0), "scene").nodes;
      listed.insert(named.begin(), named.end());
    }
    // Some exporters list every node of the scene.
    std::set<int> roots;
    std::ranges::copy_if(listed, std::inserter(roots, roots.end()), [&](int node) {
      for (gltf_.item(nodes_, node, "node"); parents_[node] >= 0; node = parents_[node]) {
        if (listed.contains(parents_[node])) return false;
      }
      return true;
    });
    return roots;
  }

  /// A node with several parents is placed once under each. One that is not visible keeps only its camera.
  void place(int index, int parent, std::size_t depth, bool visible) {
    check_depth(index, depth);
    if (++placed_ > nodes_.size() + limits::repeated_nodes) {
      gltf_.import.refuse("shared nodes make more copies than the limit of {}", limits::repeated_nodes);
    }
    const tinygltf::Node& node = nodes_[index];
    const int object = add_group(index, parent);
    const tinygltf::Value& shown = member(extension(node.extensions, "KHR_node_visibility"), "visible");
    visible &= !shown.IsBool() || shown.Get<bool>();
    if (visible && node.mesh >= 0) place_mesh(index, object);
    if (const int light = index_or_none(member(extension(node.extensions, "KHR_lights_punctual"), "light"));
        visible && light >= 0) {
      add_node_shape(object, punctual_light(gltf_.item(gltf_.model.lights, light, "light")), model_);
    }
    if (node.camera >= 0) {
      const tinygltf::Camera& camera = gltf_.item(gltf_.model.cameras, node.camera, "camera");
      model_.cameras.push_back(
          {node.name.empty() ? camera.name : node.name, camera_under(camera, object), camera.name});
    }
    for (const int child : node.children) place(child, object, depth + 1, visible);
  }

  /// Returns the number of the node's pose. Nodes share one if nothing tells their meshes apart.
  int pose_of(int index, int skin) {
    const tinygltf::Node& node = nodes_[index];
    const std::vector<double>& weights = node.weights.empty() ? gltf_.model.meshes[node.mesh].weights : node.weights;
    const auto tracks = tracks_.find(index);
    const bool morphs = tracks != tracks_.end() && !tracks->second.weights.empty();
    const auto [entry, is_new] = pose_numbers_.try_emplace({node.mesh, skin, weights, morphs ? index : -1});
    if (!is_new) return entry->second;
    entry->second = append(
        poses_, {node.mesh, morphs ? tracks->second.weights : std::vector<Number>(weights.begin(), weights.end())});
    if (skin >= 0 && (morphs || skin_moves(skin))) {
      moving_skins_.emplace_back(entry->second, skin);
    } else if (skin >= 0) {
      poses_.back().still_joints = &still_joints(skin);
    }
    return entry->second;
  }

  void place_mesh(int index, int object) {
    const tinygltf::Node& node = nodes_[index];
    const tinygltf::Mesh& mesh = gltf_.item(gltf_.model.meshes, node.mesh, "mesh");
    const auto has_joints = [](const tinygltf::Primitive& primitive) {
      return primitive.attributes.contains("JOINTS_0");
    };
    const int skin = node.skin >= 0 && std::ranges::any_of(mesh.primitives, has_joints) ? node.skin : -1;
    const MeshInstance instance{pose_of(index, skin)};
    const tinygltf::Value& copies = member(extension(node.extensions, "EXT_mesh_gpu_instancing"), "attributes");
    if (skin >= 0) {
      // Its joints alone place it. If they move, that must wait until the mesh is read.
      if (poses_[instance.mesh].still_joints != nullptr) model_.objects.push_back({.shape = instance});
    } else if (copies.IsObject()) {
      place_copies(copies, instance, object);
    } else {
      add_node_shape(object, instance, model_);
    }
  }

  void place_copies(const tinygltf::Value& attributes, MeshInstance instance, int parent) {
    std::map<std::string, Accessor> lists;
    std::size_t count = 0;
    for (const char* name : {"TRANSLATION", "ROTATION", "SCALE"}) {
      const int accessor = index_or_none(member(attributes, name));
      if (accessor >= 0) count = std::max(count, lists.try_emplace(name, gltf_, accessor).first->second.stored());
    }
    if (model_.objects.size() + count > limits::objects)
      gltf_.import.refuse("its instances pass the limit of {}", limits::objects);
    for (std::size_t i = 0; i < count; ++i) {
      const auto value = [&](const char* name, const glm::dvec4& fallback) {
        return lists.contains(name) && i < lists.at(name).size() ? lists.at(name)[i] : fallback;
      };
      const Transform transform{.scale = glm::dvec3(value("SCALE", glm::dvec4(1))),
                                .orientation = unit_rotation(value("ROTATION", {0, 0, 0, 1})),
                                .translate = glm::dvec3(value("TRANSLATION", glm::dvec4(0)))};
      model_.objects.push_back({instance, transform, parent});
    }
  }

  /// Returns a skin's joints, with the numbers of nodes in place of bones.
  [[nodiscard]] std::vector<Joint> read_joints(int index) const {
    const tinygltf::Skin& skin = gltf_.item(gltf_.model.skins, index, "skin");
    if (skin.joints.empty()) gltf_.import.refuse("skin {} has no joints", index);
    std::vector<Joint> joints;
    joints.reserve(skin.joints.size());
    for (const int node : skin.joints) {
      gltf_.item(nodes_, node, "node");
      joints.push_back({node});
    }
    if (skin.inverseBindMatrices < 0) return joints;
    const Accessor unbind(gltf_, skin.inverseBindMatrices);
    if (unbind.components() != 16 || unbind.size() < joints.size())
      gltf_.import.refuse("skin {} lacks a matrix for each joint", index);
    for (std::size_t i = 0; i < joints.size(); ++i) {
      for (int k = 0; k < 16; ++k) joints[i].inverse_bind[k / 4][k % 4] = unbind.number(i, k);
    }
    return joints;
  }

  std::vector<Joint> moving_joints(int skin) {
    std::vector<Joint> joints = read_joints(skin);
    for (Joint& joint : joints) joint.bone = object_of(joint.bone);
    return joints;
  }

  const std::vector<glm::dmat4>& still_joints(int skin) {
    std::vector<glm::dmat4>& matrices = still_joints_[skin];
    if (!matrices.empty()) return matrices;
    for (const Joint& joint : read_joints(skin)) {
      glm::dmat4& matrix = matrices.emplace_back(1);
      for (int node = joint.bone; node >= 0; node = parents_[node]) matrix = own_matrix(nodes_[node]) * matrix;
      matrix *= joint.inverse_bind;
    }
    return matrices;
  }

  const Gltf& gltf_;
  const std::vector<tinygltf::Node>& nodes_;
  Model& model_;
  std::vector<int> parents_;
  std::vector<int> objects_;  ///< The group of each node, or -1.
  std::size_t placed_ = 0;
  std::map<int, NodeTracks> tracks_;
  std::map<int, std::vector<glm::dmat4>> still_joints_;
  std::vector<std::pair<int, int>> moving_skins_;  ///< A pose and its skin.
  std::map<std::tuple<int, int, std::vector<double>, int>, int> pose_numbers_;
  std::vector<GltfPose> poses_;
};

}  // namespace

void read_gltf(std::string bytes, Import& import) {
  Gltf gltf(std::move(bytes), import);
  choose_gltf_variant(gltf);
  const GltfNodes nodes(gltf);
  std::size_t triangles = 0;
  std::size_t offsets = 0;
  const std::vector<GltfPose>& poses = nodes.poses();
  for (const GltfPose& pose : poses) {
    check_triangle_count(triangles += count_triangles(gltf, pose.mesh), import);
    check_morph_offsets(offsets += count_morph_offsets(gltf, pose), import);
  }
  std::vector<GltfMesh> meshes(poses.size());
  each_in_parallel(meshes.size(), [&](std::size_t i) { meshes[i] = read_gltf_mesh(gltf, poses[i]); });
  for (std::size_t i = 0; i < meshes.size(); ++i) {
    const MeshInstance instance{append(import.scene.meshes, std::move(meshes[i].mesh))};
    if (!poses[i].joints.empty()) import.model.objects.push_back({.shape = instance, .parent = meshes[i].carrier});
  }
  if (import.options.materials) read_gltf_materials(gltf);
  import.model.up = UpAxis::y;
}

}  // namespace cutrace
