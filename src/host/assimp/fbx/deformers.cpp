#include "host/assimp/fbx/deformers.h"

#include <algorithm>
#include <glm/gtc/type_ptr.hpp>

namespace cutrace {
namespace {

std::vector<double> numbers_in(const FbxObject& object, std::string_view record) {
  return object.record->child(record).value().numbers();
}

/// The share of one of a channel's shapes at a percentage. `full` has the percentage at which each shape is whole, and
/// the mesh goes from one shape to the next.
double shape_weight(std::span<const double> full, std::size_t shape, double percent) {
  std::vector<double> stops(full.begin(), full.end());
  stops.push_back(0);
  std::ranges::sort(stops);
  const auto high = std::upper_bound(stops.begin() + 1, stops.end() - 1, percent);
  const double low = *(high - 1);
  const double fraction = *high > low ? (percent - low) / (*high - low) : 0;
  return full[shape] == *high ? fraction : full[shape] == low ? 1 - fraction : 0;
}

class DeformerReader {
 public:
  DeformerReader(const std::map<const FbxObject*, int>& node_of, const FbxAnimation& animation)
      : node_of_(node_of), animation_(animation) {}

  Deformer read(const FbxObject& geometry) && {
    deformer_.points = as_points(numbers_in(geometry, "Vertices"));
    for (const FbxObject* source : geometry.sources_of_kind("Deformer")) {
      for (const FbxObject* part : source->sources_of_kind("Deformer")) {
        if (part->type == "Cluster") read_cluster(*part);
        if (part->type == "BlendShapeChannel") read_channel(*part);
      }
    }
    for (const FbxRecord& record : geometry.record->children) {
      if (record.name == "Shape") read_inner_shape(record, geometry);
    }
    return std::move(deformer_);
  }

 private:
  [[nodiscard]] bool is_point(double index) const {
    return index >= 0 && index < static_cast<double>(deformer_.points.size());
  }

  /// A cluster is a joint with its weights.
  void read_cluster(const FbxObject& cluster) {
    const std::vector<const FbxObject*> bones = cluster.sources_of_kind("Model");
    const std::vector<double> matrix = numbers_in(cluster, "Transform");
    const std::vector<double> points = numbers_in(cluster, "Indexes");
    const std::vector<double> weights = numbers_in(cluster, "Weights");
    if (bones.empty() || !node_of_.contains(bones[0]) || matrix.size() != 16 || points.empty()) return;
    const std::uint32_t joint = append(deformer_.skin.joints, {node_of_.at(bones[0]), glm::make_mat4(matrix.data())});
    for (std::size_t i = 0; i < std::min(points.size(), weights.size()); ++i) {
      if (is_point(points[i]))
        deformer_.skin.weights.push_back({static_cast<std::uint32_t>(points[i]), joint, weights[i]});
    }
  }

  void read_channel(const FbxObject& channel) {
    const std::vector<const FbxObject*> shapes = channel.sources_of_kind("Geometry");
    std::vector<double> full = numbers_in(channel, "FullWeights");
    // Blender writes there, for its one shape, the percentage of each offset that counts.
    const std::vector<double> mask = full.size() > shapes.size() && shapes.size() == 1 ? full : std::vector<double>();
    if (full.size() != shapes.size() || !std::ranges::all_of(full, [](double value) { return std::isnormal(value); }))
      full.assign(shapes.size(), 100);
    const FbxProperties own(*channel.record, nullptr);
    const glm::dvec3 stored(own.number("DeformPercent", channel.record->child("DeformPercent").value().number()));
    const std::vector<double> times = sample_times(animation_.key_times(channel));
    for (std::size_t shape = 0; shape < shapes.size(); ++shape) {
      const Number weight = sampled_track(times, [&](std::size_t i) {
        return shape_weight(full, shape, animation_.value(channel, "DeformPercent", stored, times[i]).x);
      });
      if (weight.animated() || weight.at(0) != 0) read_shape(*shapes[shape], weight, mask);
    }
  }

  /// FBX 2011 holds a shape inside its geometry, whose property of the same name is the percentage.
  void read_inner_shape(const FbxRecord& shape, const FbxObject& geometry) {
    const std::string_view name = shape.value().string();
    const glm::dvec3 stored(geometry.properties.number(name, 0));
    const std::vector<double> times = sample_times(animation_.key_times(geometry));
    const Number weight =
        sampled_track(times, [&](std::size_t i) { return animation_.value(geometry, name, stored, times[i]).x / 100; });
    if (weight.animated() || weight.at(0) != 0) read_shape({.record = &shape}, weight, {});
  }

  void read_shape(const FbxObject& shape, const Number& weight, std::span<const double> mask) {
    const std::vector<double> points = numbers_in(shape, "Indexes");
    const std::vector<glm::dvec3> offsets = as_points(numbers_in(shape, "Vertices"));
    MorphTarget& target = deformer_.targets.emplace_back(MorphTarget{weight});
    for (std::size_t i = 0; i < std::min(points.size(), offsets.size()); ++i) {
      const double share = mask.size() == points.size() ? mask[i] / 100 : 1;
      if (is_point(points[i])) target.offsets.push_back({static_cast<std::uint32_t>(points[i]), share * offsets[i]});
    }
  }

  const std::map<const FbxObject*, int>& node_of_;
  const FbxAnimation& animation_;
  Deformer deformer_;
};

}  // namespace

FbxDeformers read_fbx_deformers(std::span<const FbxNode> nodes, std::span<const NodeMotion> motions,
                                const FbxAnimation& animation) {
  std::map<const FbxObject*, int> node_of;
  std::map<const FbxObject*, std::vector<int>> users;
  for (int node = 0; node < std::ssize(nodes); ++node) {
    node_of[nodes[node].model] = node;
    for (const FbxObject* geometry : nodes[node].model->sources_of_kind("Geometry")) users[geometry].push_back(node);
  }
  FbxDeformers deformers;
  for (const auto& [geometry, own_nodes] : users) {
    // Assimp would not tell apart the meshes of a node that has several, which no program writes.
    const auto shares = [&](int node) { return nodes[node].model->sources_of_kind("Geometry").size() > 1; };
    const bool rigid = geometry->sources_of_kind("Deformer").empty() && geometry->record->child("Shape").name.empty();
    if (rigid || std::ranges::any_of(own_nodes, shares)) continue;
    Deformer deformer = DeformerReader(node_of, animation).read(*geometry);
    const auto is_skinned = [&](int node) { return skin_matters(deformer.skin, node, motions, deformer.points); };
    if (std::ranges::none_of(own_nodes, is_skinned)) deformer.skin = {};
    if (!deformer.targets.empty() || !deformer.skin.joints.empty()) deformers.emplace(geometry, std::move(deformer));
  }
  return deformers;
}

}  // namespace cutrace
