#include "host/import/gltf/parts.h"

#include <algorithm>
#include <cmath>

#define GLM_ENABLE_EXPERIMENTAL
#include <glm/gtx/spline.hpp>

#include "host/import/clips.h"
#include "host/import/gltf/accessor.h"
#include "host/system/limits.h"

namespace cutrace {
namespace {

/// Reads the keys of one of the `count` tracks whose values a sampler interleaves.
std::vector<Key<glm::dvec4>> read_keys(const Gltf& gltf, const tinygltf::AnimationSampler& sampler, std::size_t track,
                                       std::size_t count) {
  const Accessor times(gltf, sampler.input);
  const Accessor output(gltf, sampler.output);
  const bool spline = sampler.interpolation == "CUBICSPLINE";
  if (times.size() == 0 || times.size() > times.stored() + 1 ||
      output.size() / (spline ? 3 : 1) / count < times.size()) {
    gltf.import.refuse("accessor {} does not hold a value for each time in accessor {}", sampler.output, sampler.input);
  }
  const auto value = [&](std::size_t i) { return output[i * count + track]; };
  std::vector<Key<glm::dvec4>> keys;
  for (std::size_t i = 0; i < times.size(); ++i) {
    const Key<glm::dvec4> key{times.number(i), value(spline ? 3 * i + 1 : i)};
    if (spline && i > 0) {
      // The spline becomes straight segments of a sixtieth of a second, but at most 64 between two keys.
      const double start = times.number(i - 1);
      const double span = key.time - start;
      const int segments = span > 0 ? static_cast<int>(std::min(std::ceil(span * 60), 64.0)) : 0;
      for (int segment = 1; segment < segments; ++segment) {
        const double fraction = static_cast<double>(segment) / segments;
        keys.push_back({start + fraction * span, glm::hermite(value(3 * i - 2), value(3 * i - 1) * span, key.value,
                                                              value(3 * i) * span, fraction)});
      }
    }
    if (keys.empty() || key.time > keys.back().time) keys.push_back(key);
  }
  const auto is_in_range = [](const Key<glm::dvec4>& key) {
    return std::abs(key.time) < limits::frames && glm::length(key.value) < 1e30;
  };
  if (!std::ranges::all_of(keys, is_in_range))
    gltf.import.refuse("accessor {} has a key whose time or value is out of range", sampler.output);
  return keys;
}

template <class T>
Keyed<T> read_track(const Gltf& gltf, const tinygltf::AnimationSampler& sampler, auto convert, std::size_t track = 0,
                    std::size_t count = 1) {
  const std::vector<Key<glm::dvec4>> keys = read_keys(gltf, sampler, track, count);
  std::vector<Key<T>> converted;
  converted.reserve(keys.size());
  for (const Key<glm::dvec4>& key : keys) converted.push_back({key.time, convert(key.value)});
  return make_track(std::move(converted), sampler.interpolation == "STEP" ? Ease::step : Ease::linear);
}

std::vector<Number> read_weights(const Gltf& gltf, const tinygltf::AnimationSampler& sampler, int mesh) {
  std::size_t count = 0;
  if (mesh < 0) return {};
  for (const tinygltf::Primitive& primitive : gltf.item(gltf.model.meshes, mesh, "mesh").primitives)
    count = std::max(count, primitive.targets.size());
  std::vector<Number> weights;
  weights.reserve(count);
  for (std::size_t i = 0; i < count; ++i)
    weights.push_back(read_track<double>(gltf, sampler, [](const glm::dvec4& value) { return value.x; }, i, count));
  return weights;
}

bool moves_node(const tinygltf::AnimationChannel& channel) {
  const std::string& path = channel.target_path;
  return channel.target_node >= 0 &&
         (path == "rotation" || path == "scale" || path == "translation" || path == "weights");
}

FileClip describe_clip(const Gltf& gltf, const tinygltf::Animation& animation) {
  FileClip clip{animation.name};
  for (const tinygltf::AnimationChannel& channel : animation.channels) {
    if (!moves_node(channel)) continue;
    clip.targets.insert(fmt::format("{} {}", channel.target_node, channel.target_path));
    const Accessor times(gltf, gltf.item(animation.samplers, channel.sampler, "animation sampler").input);
    for (std::size_t i = 0; i < std::min(times.size(), times.stored() + 1); ++i)
      clip.duration = std::max(clip.duration, times.number(i));
  }
  return clip;
}

void read_channel(const Gltf& gltf, const tinygltf::AnimationSampler& sampler,
                  const tinygltf::AnimationChannel& channel, NodeTracks& tracks) {
  const tinygltf::Node& node = gltf.item(gltf.model.nodes, channel.target_node, "node");
  if (channel.target_path == "weights") {
    if (tracks.weights.empty()) tracks.weights = read_weights(gltf, sampler, node.mesh);
  } else if (channel.target_path == "rotation") {
    if (!tracks.orientation) tracks.orientation = read_track<glm::dquat>(gltf, sampler, unit_rotation);
  } else if (std::optional<Vector>& track = channel.target_path == "scale" ? tracks.scale : tracks.translate; !track) {
    track = read_track<glm::dvec3>(gltf, sampler, [](const glm::dvec4& value) { return glm::dvec3(value); });
  }
}

}  // namespace

glm::dquat unit_rotation(const glm::dvec4& value) {
  return std::isfinite(glm::length(value)) ? glm::normalize(glm::dquat(value.w, value.x, value.y, value.z))
                                           : glm::dquat(1, 0, 0, 0);
}

std::map<int, NodeTracks> read_gltf_animations(const Gltf& gltf) {
  const std::vector<tinygltf::Animation>& animations = gltf.model.animations;
  std::vector<FileClip> clips;
  clips.reserve(animations.size());
  for (const tinygltf::Animation& animation : animations) clips.push_back(describe_clip(gltf, animation));
  std::map<int, NodeTracks> tracks;
  for (const int clip : choose_clips(clips, gltf.import)) {
    for (const tinygltf::AnimationChannel& channel : animations[clip].channels) {
      if (moves_node(channel))
        read_channel(gltf, animations[clip].samplers[channel.sampler], channel, tracks[channel.target_node]);
    }
  }
  return tracks;
}

}  // namespace cutrace
