// The volumes that a path is in. Where they overlap, the smallest holds. After Schmidt and Budge 2002, "Simple nested
// dielectrics in ray traced images".
#pragma once

#include <array>

#include "device/accel/ray_query.h"
#include "device/path/culling.h"

namespace cutrace::device {

/// Names a volume by the high bits of its size, and then by its material. So the smaller has the lower key.
CUTRACE_FN uint32_t volume_key(float size, uint32_t material) { return (as_bits(size) >> 15) << 16 | material; }
CUTRACE_FN uint32_t material_in(const SceneView& scene, uint32_t key) {
  return std::min(key & max_volume_materials, scene.volumes.media.size - 1);
}

/// The keys of up to four volumes, in rising order. A fifth pushes out the largest.
struct InteriorList {
  static constexpr int capacity = 4;
  std::array<uint32_t, capacity> keys{none, none, none, none};

  CUTRACE_FN void add(uint32_t key) {
    CUTRACE_UNROLL
    for (int i = 0; i < capacity; ++i) {
      const uint32_t held = keys[i];
      keys[i] = held < key ? held : key;
      key = held < key ? key : held;
    }
  }

  /// Returns whether it was there.
  CUTRACE_FN bool remove(uint32_t key) {
    bool found = false;
    CUTRACE_UNROLL
    for (int i = 0; i < capacity; ++i) {
      found |= keys[i] == key;
      if (found) keys[i] = i + 1 < capacity ? keys[(i + 1) % capacity] : uint32_t{none};
    }
    return found;
  }

  /// The index of the medium that holds, which is also that of its material unless it is the vacuum.
  [[nodiscard]] CUTRACE_FN uint32_t medium_index(const SceneView& scene) const { return material_in(scene, keys[0]); }
  [[nodiscard]] CUTRACE_FN const Medium& medium(const SceneView& scene) const {
    return scene.volumes.media[medium_index(scene)];
  }

  /// The key of the smallest volume that refracts, or `none`.
  [[nodiscard]] CUTRACE_FN uint32_t dielectric(const SceneView& scene) const {
    uint32_t smallest = none;
    CUTRACE_UNROLL
    for (int i = capacity - 1; i >= 0; --i)
      smallest = scene.volumes.media[material_in(scene, keys[i])].ior > 0 ? keys[i] : smallest;
    return smallest;
  }
};

/// Where a ray starts that has gone through the surface, and through all that ties with it if volumes may touch.
CUTRACE_FN vec3 origin_past(const SceneView& scene, const Surface& surface, const vec3& direction) {
  return origin_behind(surface, direction) + direction * (scene.volumes.touching ? surface.setback : 0);
}

/// Calls `visit(key, front)` for the hit if it bounds a volume, and for another boundary in the same plane.
template <class Trace, class Visit>
CUTRACE_FN void for_boundaries(const SceneView& scene, const Ray& ray, const Hit& hit, const Surface& surface,
                               Trace& trace, const Visit& visit) {
  constexpr Features all = feature::all;
  const Boundary own{volume_size(scene, hit), hit.instance, surface.front};
  if (own.size > 0) visit(volume_key(own.size, material_of<all>(scene, hit)), own.front != 0);
  if (!scene.volumes.touching) return;
  // This short ray covers just the stretch that the path is about to skip.
  const vec3 jump = origin_past(scene, surface, ray.direction) - surface.origin;
  const Ray across{surface.origin, normalize(jump), ray.time};
  const Hit twin = trace({across, no_hit(dot(jump, across.direction)), AlphaMode::boundaries, {}, true, own});
  if (twin.found())
    visit(volume_key(volume_size(scene, twin), material_of<all>(scene, twin)), meets_front<all>({scene, across, twin}));
}

/// The volumes around a point are those that a ray from it leaves without having entered them.
template <class Trace>
CUTRACE_RARE InteriorList find_interior(const SceneView& scene, const vec3& point, float time, Trace& trace) {
  constexpr int max_boundaries = 1024;
  InteriorList around;
  InteriorList entered;
  Ray ray{point, vec3(0.2367F, 0.9594F, 0.1534F), time};  // No face of a usual scene lies along this direction.
  for (int i = 0; i < max_boundaries && scene.volumes.primitive_sizes.size > 0; ++i) {
    const Hit hit = trace({ray, no_hit(far_away), AlphaMode::boundaries});
    if (!hit.found()) break;
    const Surface surface = make_surface(HitGeometry<feature::all>{scene, ray, hit}, vec3(0));
    for_boundaries(scene, ray, hit, surface, trace, [&](uint32_t key, bool front) {
      if (front) return entered.add(key);
      if (!entered.remove(key)) around.add(key);
    });
    ray.origin = origin_past(scene, surface, ray.direction);
  }
  return around;
}

/// What lies behind a surface.
struct Crossing {
  InteriorList behind;
  float eta_scale = 1;  ///< As in Surface.
  bool visible = true;  ///< If not, light goes on as if there were no surface.
};

/// The hit's material must be a `trait::boundary`.
template <class Trace>
CUTRACE_RARE Crossing cross_boundary(const SceneView& scene, const Ray& ray, const Hit& hit, const Surface& surface,
                                     InteriorList before, Trace& trace) {
  Crossing crossing{before};
  for_boundaries(scene, ray, hit, surface, trace, [&](uint32_t key, bool front) {
    if (front) return crossing.behind.add(key);
    if (!crossing.behind.remove(key)) before.add(key);  // The ray came in through a hole.
  });
  const uint32_t index = material_of<feature::all>(scene, hit);
  const Material& material = scene.materials[index];
  crossing.visible = (material.traits & trait::clear) == 0;
  if (volume_size(scene, hit) == 0 || scene.volumes.media[index].ior == 0) return crossing;

  const uint32_t near = before.dielectric(scene);
  const uint32_t far = crossing.behind.dielectric(scene);
  const auto ior = [&](uint32_t key) { return key != none ? scene.volumes.media[material_in(scene, key)].ior : 1; };
  float eta = ior(far) / ior(near);
  if (near != none && far != none && std::fabs(eta - 1) < 1e-3F) {
    // A lamp must stay, since light samples find it. Rough glass has no form for an index of 1.
    crossing.visible = (material.traits & trait::emits) != 0;
    eta = 1.002F;
  }
  crossing.eta_scale = surface.front != 0 ? eta / material.ior : eta * material.ior;
  return crossing;
}

}  // namespace cutrace::device
