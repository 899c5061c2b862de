#include "host/assimp/fbx/animation.h"

#include <algorithm>

#include "host/assimp/fbx/curves.h"
#include "host/system/limits.h"

namespace cutrace {
namespace {

bool is_played(const FbxConnection& target) {
  const std::string_view name = target.property;
  if (target.object->kind == "Geometry") return true;
  if (target.object->kind == "Material") return name.starts_with("Diffuse") || name.starts_with("Emissive");
  if (target.object->kind == "Deformer") return name == "DeformPercent";
  return target.object->kind == "Model" &&
         (name.starts_with("Lcl ") || name.ends_with("Rotation") || name.ends_with("Pivot") ||
          name.ends_with("Offset") || name == "Visibility");
}

/// The start and the stop of a stack, in ticks. Some files have them only in their list of takes.
glm::dvec2 stated_range(const FbxObject& stack, const FbxDocument& document) {
  const glm::dvec2 own(stack.properties.number("LocalStart", 0), stack.properties.number("LocalStop", 0));
  for (const FbxRecord& take : document.records.root.child("Takes").children) {
    if (own != glm::dvec2(0) || take.name != "Take" || take.value().string() != stack.name) continue;
    return {take.child("LocalTime").value(0).number(), take.child("LocalTime").value(1).number()};
  }
  return own;
}

/// Gives each component that has no curve the value that its group holds, if it holds one.
void add_constants(const FbxObject& group, std::array<Curve, 3>& curves, const Import& import) {
  constexpr std::array names{"d|X", "d|Y", "d|Z"};
  for (std::size_t i = 0; i < curves.size(); ++i) {
    if (!curves[i].keys.empty() || !group.properties.own().contains(names[i])) continue;
    curves[i].keys.push_back({.value = group.properties.number(names[i], 0)});
    repair_curve(curves[i], import);
  }
}

/// Whether two matrices differ by no more than the floats of a curve explain.
bool is_near(const glm::dmat4& a, const glm::dmat4& b) {
  const double unit = glm::length(b[0]) + glm::length(b[1]) + glm::length(b[2]);
  for (int i = 0; i < 4; ++i) {
    if (!(glm::distance(a[i], b[i]) <= 1e-6 * (unit + glm::length(b[i])))) return false;
  }
  return true;
}

/// Makes the tracks of a node from its transforms at those times.
std::vector<Transform> node_tracks(std::span<const double> times, std::span<const FbxTransform> poses) {
  const Vector undone = sampled_track(times, [&](std::size_t i) { return poses[i].undone; });
  const Vector translate = sampled_track(times, [&](std::size_t i) { return poses[i].translate; });
  Transform inner{.scale = sampled_track(times, [&](std::size_t i) { return poses[i].scale; }),
                  .orientation = sampled_track(times, [&](std::size_t i) { return glm::quat_cast(poses[i].rotate); })};
  if (undone.animated() || undone.at(0) != glm::dvec3(1)) return {{.scale = undone, .translate = translate}, inner};
  inner.translate = translate;
  return {inner};
}

}  // namespace

FbxAnimation::Stack FbxAnimation::read_stack(const FbxObject& source, const FbxDocument& document,
                                             const Import& import) {
  const glm::dvec2 range = stated_range(source, document) / fbx_ticks_a_second(document);
  const double stated = range.y - range.x;
  const double start = stated > 0 ? range.x : 0;
  Stack stack;
  bool varies = false;
  const auto include = [&](const Curve& curve) {
    varies |= curve.varies();
    if (!curve.keys.empty()) stack.duration = std::max(stack.duration, curve.keys.back().time);
  };
  const std::vector<const FbxObject*> layers = source.sources_of_kind("AnimationLayer");
  for (const FbxObject* layer : layers) {
    const bool lowest = layer == layers.front();
    if (layer->properties.number("Mute", 0) != 0) continue;
    const auto blending =
        std::make_shared<const FbxLayer>(lowest ? FbxLayer() : read_fbx_layer(*layer, document, start, import));
    for (const FbxObject* group : layer->sources_of_kind("AnimationCurveNode")) {
      const auto target = std::ranges::find_if(group->destinations, is_played);
      if (target == group->destinations.end()) continue;
      Channel channel{target->property, read_fbx_curves(*group, document, start, import), blending};
      // With several layers, the object itself holds their sum, which is no value of the lowest.
      if (layers.size() > 1) add_constants(*group, channel.curves, import);
      if (std::ranges::all_of(channel.curves, [](const Curve& curve) { return curve.keys.empty(); })) continue;
      for (const Curve& curve : channel.curves) include(curve);
      include(blending->weight);
      stack.channels[target->object->index].push_back(std::move(channel));
    }
  }
  // Programs write their time line's range whether or not anything moves in it.
  if (stated > 0 && stated < limits::frames) stack.duration = stated;
  if (!varies) stack.duration = 0;
  return stack;
}

FbxAnimation::FbxAnimation(const FbxDocument& document, Import& import) {
  std::vector<Stack> stacks;
  std::vector<FileClip> clips;
  for (const FbxObject& object : document.objects) {
    if (object.kind != "AnimationStack" || !import.options.posed) continue;
    Stack stack = read_stack(object, document, import);
    if (stack.channels.empty()) continue;
    FileClip& clip = clips.emplace_back(FileClip{std::string(object.name), stack.duration});
    for (const auto& [index, channels] : stack.channels) clip.targets.insert(std::to_string(index));
    stacks.push_back(std::move(stack));
  }
  for (const int clip : choose_clips(clips, import)) stacks_.push_back(std::move(stacks[clip]));
}

std::pair<std::span<const FbxAnimation::Channel>, double> FbxAnimation::channels_of(const FbxObject& object) const {
  for (const Stack& stack : stacks_) {
    const auto found = stack.channels.find(object.index);
    if (found != stack.channels.end()) return {found->second, stack.duration};
  }
  return {};
}

glm::dvec3 FbxAnimation::value(const FbxObject& object, std::string_view property, glm::dvec3 stored,
                               double time) const {
  const auto [channels, duration] = channels_of(object);
  time = std::min(time, duration);
  for (const Channel& channel : channels) {
    if (channel.property != property) continue;
    glm::dvec3 own = channel.layer->neutral(property, stored);
    for (int i = 0; i < 3; ++i) {
      if (!channel.curves[i].keys.empty()) own[i] = channel.curves[i].at(time);
    }
    stored = channel.layer->blend(object, property, stored, own, time);
  }
  return stored;
}

std::vector<double> FbxAnimation::key_times(const FbxObject& object) const {
  const auto [channels, duration] = channels_of(object);
  std::vector<double> times;
  for (const Channel& channel : channels) {
    add_key_times(channel.layer->weight, duration, times);
    for (const Curve& curve : channel.curves) {
      add_key_times(curve, duration, times);
      add_bend_times(curve, duration, times);
    }
  }
  return times;
}

std::optional<Vector> FbxAnimation::color(const FbxObject& material, const std::string& name) const {
  const auto is_named = [&](const Channel& channel) { return channel.property.starts_with(name); };
  if (std::ranges::none_of(channels_of(material).first, is_named)) return std::nullopt;
  const std::vector<double> times = sample_times(key_times(material));
  const auto part = [&](const std::string& property, float fallback, double time) {
    return glm::max(value(material, property, material.properties.color(property, fallback), time), 0.0);
  };
  return sampled_track(
      times, [&](std::size_t i) { return part(name + "Color", 0, times[i]) * part(name + "Factor", 1, times[i]).x; });
}

std::vector<Vector> FbxAnimation::visibilities(std::span<const FbxNode> nodes) const {
  std::vector<Vector> tracks;
  tracks.reserve(nodes.size());
  for (const FbxNode& node : nodes) {
    const Vector above = node.inherits_visibility ? tracks[node.parent] : Vector(glm::dvec3(1));
    const glm::dvec3 stored(node.model->properties.number("Visibility", 1));
    std::vector<double> times = key_times(*node.model);
    std::ranges::transform(above.keys(), std::back_inserter(times), &Key<glm::dvec3>::time);
    std::vector<Key<glm::dvec3>> keys;
    for (const double time : distinct_times(std::move(times))) {
      const bool shown = !node.switched_off && value(*node.model, "Visibility", stored, time).x > 0;
      const glm::dvec3 scale = shown ? above.at(time) : glm::dvec3(0);
      if (keys.empty() || keys.back().value != scale) keys.push_back({time, scale});
    }
    tracks.emplace_back(std::move(keys), Ease::step);
  }
  return tracks;
}

std::vector<NodeMotion> FbxAnimation::node_motions(std::span<const FbxNode> nodes) const {
  const std::vector<glm::dmat4> matrices = fbx_matrices(nodes);
  std::vector<NodeMotion> motions(nodes.size());
  // A node's transform may depend on these two of its parent's.
  std::vector<Vector> scales(nodes.size(), glm::dvec3(1));
  std::vector<Vector> inherited = scales;
  for (std::size_t node = 1; node < nodes.size(); ++node) {
    const int parent = nodes[node].parent;
    motions[node] = {parent, matrices[node]};
    if (stacks_.empty()) continue;
    std::vector<double> times = key_times(*nodes[node].model);
    for (const Vector* track : {&scales[parent], &inherited[parent]})
      std::ranges::transform(track->keys(), std::back_inserter(times), &Key<glm::dvec3>::time);
    times = sample_times(std::move(times));
    for (const Channel& channel : channels_of(*nodes[node].model).first) {
      if (channel.property != "Lcl Rotation") continue;
      for (const Curve& angle : channel.curves) remove_flip_times(angle, times);
    }
    std::vector<FbxTransform> poses;
    poses.reserve(times.size());
    for (const double time : times) {
      const auto animated = [&](const FbxObject& model, std::string_view property, const glm::dvec3& stored) {
        return value(model, property, stored, time);
      };
      const FbxTransform above{.scale = scales[parent].at(time), .inherited = inherited[parent].at(time)};
      poses.push_back(fbx_transform(*nodes[node].model, above, animated));
    }
    scales[node] = sampled_track(times, [&](std::size_t i) { return poses[i].scale; });
    inherited[node] = sampled_track(times, [&](std::size_t i) { return poses[i].inherited; });
    const auto is_stored = [&](const FbxTransform& pose) { return is_near(pose.matrix(), matrices[node]); };
    if (!std::ranges::all_of(poses, is_stored)) motions[node].transforms = node_tracks(times, poses);
  }
  return motions;
}

}  // namespace cutrace
