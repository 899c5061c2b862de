#include "host/import/gltf/parts.h"

#include <algorithm>
#include <cmath>

#include <set>

#define GLM_ENABLE_EXPERIMENTAL
#include <glm/gtx/spline.hpp>

#include "host/import/gltf/accessor.h"
#include "host/system/limits.h"

namespace cutrace {
namespace {

std::vector<Key<glm::dvec4>> read_keys(const Gltf& gltf, const tinygltf::AnimationSampler& sampler) {
  const Accessor times(gltf, sampler.input);
  const Accessor values(gltf, sampler.output);
  const bool spline = sampler.interpolation == "CUBICSPLINE";
  if (times.size() == 0 || times.size() > times.stored() + 1 || values.size() / (spline ? 3 : 1) < times.size()) {
    gltf.import.refuse("accessor {} does not hold a value for each time in accessor {}", sampler.output, sampler.input);
  }
  std::vector<Key<glm::dvec4>> keys;
  for (std::size_t i = 0; i < times.size(); ++i) {
    const Key<glm::dvec4> key{times.number(i), values[spline ? 3 * i + 1 : i]};
    if (spline && i > 0) {
      // The spline becomes straight segments of a sixtieth of a second, but at most 64 between two keys.
      const double start = times.number(i - 1);
      const double span = key.time - start;
      const int segments = span > 0 ? static_cast<int>(std::min(std::ceil(span * 60), 64.0)) : 0;
      for (int segment = 1; segment < segments; ++segment) {
        const double fraction = static_cast<double>(segment) / segments;
        keys.push_back({start + fraction * span, glm::hermite(values[3 * i - 2], values[3 * i - 1] * span, key.value,
                                                              values[3 * i] * span, fraction)});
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
Keyed<T> make_track(const std::vector<Key<glm::dvec4>>& keys, Ease ease, auto convert) {
  std::vector<Key<T>> converted;
  converted.reserve(keys.size());
  for (const Key<glm::dvec4>& key : keys) converted.push_back({key.time, convert(key.value)});
  const auto is_same = [&](const Key<T>& key) { return key.value == converted[0].value; };
  if (std::ranges::all_of(converted, is_same)) converted.resize(1);
  return {std::move(converted), ease};
}

}  // namespace

glm::dquat unit_rotation(const glm::dvec4& value) {
  return std::isfinite(glm::length(value)) ? glm::normalize(glm::dquat(value.w, value.x, value.y, value.z))
                                           : glm::dquat(1, 0, 0, 0);
}

std::map<int, NodeTracks> read_gltf_animations(const Gltf& gltf, const std::vector<bool>& held) {
  std::map<int, NodeTracks> tracks;
  std::set<std::pair<int, std::string>> taken;
  const auto is_taken = [&](const tinygltf::AnimationChannel& channel) {
    return taken.contains({channel.target_node, channel.target_path});
  };
  bool deforms = false;
  for (const tinygltf::Animation& animation : gltf.model.animations) {
    if (std::ranges::any_of(animation.channels, is_taken)) continue;
    for (const tinygltf::AnimationChannel& channel : animation.channels) {
      const std::string& path = channel.target_path;
      if (channel.target_node < 0 || !taken.emplace(channel.target_node, path).second) continue;
      gltf.item(gltf.model.nodes, channel.target_node, "node");
      deforms = deforms || held[channel.target_node] || path == "weights";
      if (held[channel.target_node] || (path != "rotation" && path != "scale" && path != "translation")) continue;

      const tinygltf::AnimationSampler& sampler = gltf.item(animation.samplers, channel.sampler, "animation sampler");
      const std::vector<Key<glm::dvec4>> keys = read_keys(gltf, sampler);
      const Ease ease = sampler.interpolation == "STEP" ? Ease::step : Ease::linear;
      NodeTracks& node = tracks[channel.target_node];
      if (path == "rotation") {
        node.orientation = make_track<glm::dquat>(keys, ease, unit_rotation);
      } else {
        (path == "scale" ? node.scale : node.translate) =
            make_track<glm::dvec3>(keys, ease, [](const glm::dvec4& value) { return glm::dvec3(value); });
      }
      gltf.import.model.duration = std::max(gltf.import.model.duration, keys.back().time);
    }
  }
  if (deforms) gltf.import.note_repair("held skins and morphs in their default pose");
  return tracks;
}

}  // namespace cutrace
