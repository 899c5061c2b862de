// What every traversal does with a primitive that it reaches. They share it so that they all find the same hits.
#pragma once

#include "device/geometry/boundary.h"
#include "device/geometry/coplanar.h"
#include "device/material/texture.h"
#include "device/sampling/sobol.h"

namespace cutrace::device {

/// When a half-transparent surface stops a ray: at random; at random, but evenly over the samples of a pixel, which is
/// for camera rays; or whenever its opacity is at least a half. Only the first is for other rays than the camera's.
/// With `boundaries`, nothing stops the ray but the boundary of a volume.
enum class AlphaMode : std::uint8_t { stochastic, stratified, threshold, boundaries };

/// Returns whether a surface that is cut out or one-sided stops the ray. Each primitive, and each of a sphere's two
/// crossings, has a random number of its own, so the result does not depend on the order of the tests.
template <Features F>
CUTRACE_RARE bool alpha_test(const SceneView& scene, Ray ray, Hit hit, AlphaMode alpha_mode, Sampler sampler,
                             uint32_t crossing) {
  const Material& material = scene.materials[material_of<F>(scene, hit)];
  if ((material.traits & (alpha_mode == AlphaMode::stochastic ? trait::camera_only : trait::hidden)) != 0) return false;
  if ((material.traits & trait::one_sided) != 0 && !meets_front<F>({scene, ray, hit})) return false;
  if ((material.traits & trait::cut_out) == 0) return true;
  const float opacity = TextureContext<F>{scene, material, ray, hit}.opacity();
  if (alpha_mode == AlphaMode::threshold) return opacity >= 0.5F;
  uint32_t hash = mix_bits(2 * hit.primitive + crossing) + hit.instance;
  if (alpha_mode == AlphaMode::stratified)
    return opacity > Sampler{mix_bits(hash) ^ sampler.key, sampler.reversed_sample}.get_2d(Dimension::opacity).x;
  for (int axis = 0; axis < 3; ++axis)
    hash = mix_bits(mix_bits(hash ^ as_bits(ray.origin[axis])) + as_bits(ray.direction[axis]));
  return opacity > unit_float(hash);
}

/// The lanes of a warp that enter its scope together wait for each other at its end, which must be its only exit. The
/// compiler sees to that by itself, except in the loops that may call `alpha_test`.
template <Features F>
struct Reconverge {
  static constexpr bool needed = (F & feature::cut_outs) != 0;
  uint32_t lanes = needed ? active_lanes() : 0;
  CUTRACE_FN ~Reconverge() {
    if (needed) wait_for_lanes(lanes);
  }
};

/// The state of one ray's search for its closest hit.
template <Features F>
struct RayQuery {
  Ray ray;  ///< In world space.
  Hit closest;
  AlphaMode alpha_mode;
  Sampler sampler{};     ///< Only AlphaMode::stratified needs it.
  bool any_hit = false;  ///< Whether any hit will do, so that ties need no ranking.
  Boundary ignored{};    ///< AlphaMode::boundaries passes this one.

  [[nodiscard]] CUTRACE_FN bool seeks_boundaries() const {
    return (F & feature::volumes) != 0 && alpha_mode == AlphaMode::boundaries;
  }

  /// Keeps the hit if it passes the alpha test, and returns whether it did.
  CUTRACE_FN bool keep_hit(const SceneView& scene, const Hit& hit, uint32_t crossing) {
    if (seeks_boundaries()) {
      if (!is_other_boundary(scene, ray, hit, ignored)) return false;
    } else if (has<F>(scene, feature::cut_outs) && !alpha_test<F>(scene, ray, hit, alpha_mode, sampler, crossing)) {
      return false;
    }
    closest = hit;
    return true;
  }

  /// Offers a hit on a quad or a triangle, and returns whether it is now the closest.
  CUTRACE_FN bool commit_hit(const SceneView& scene, const Hit& hit) {
    if (!(hit.distance > 0)) return false;
    const bool wins = !any_hit && ties(scene, hit, closest) ? outranks<F>(scene, hit, closest, ray.direction)
                                                            : hit.distance <= closest.distance;
    return wins && keep_hit(scene, hit, 0);
  }

  CUTRACE_FN bool commit_sphere_hit(const SceneView& scene, const Hit& hit, uint32_t crossing) {
    return hit.distance > 0 && precedes(hit, closest) && keep_hit(scene, hit, crossing);
  }

  /// Whether the search can stop, because any hit will do and it has one.
  [[nodiscard]] CUTRACE_FN bool settled() const { return any_hit && closest.found(); }

  /// No hit that is farther than this can win.
  [[nodiscard]] CUTRACE_FN float t_max() const { return tie_limit(closest.distance); }

  /// Tests the quad, sphere or instance of a leaf. For an instance of a mesh it only returns the root of the mesh's
  /// BVH, which the caller must then traverse; for all else it returns `none`.
  CUTRACE_FN uint32_t intersect_leaf(const SceneView& scene, PrimitiveKind kind, uint32_t index) {
    if (kind == PrimitiveKind::quad) {
      commit_hit(scene, {intersect_quad(scene.quads[index], ray), index, none, 0, 0});
      return none;
    }
    const bool instanced = (F & feature::instances) != 0 && kind == PrimitiveKind::instance;
    if (instanced && scene.instances[index].root != sphere_root) return eval_root<F>(scene, index, ray.time);
    Hit hit{0, instanced ? unit_sphere(scene) : index, instanced ? index : none, 0, 0};
    const SphereHits hits =
        intersect_sphere(sphere_of(scene, hit.primitive), instanced ? instance_ray(scene, index) : ray);
    hit.distance = hits.first();
    if (!commit_sphere_hit(scene, hit, 0) && has<F>(scene, feature::cut_outs) && hits.entry > 0) {
      hit.distance = hits.exit;
      commit_sphere_hit(scene, hit, 1);
    }
    return none;
  }

  /// Tests the scene's first so many quads and spheres one by one.
  CUTRACE_FN void intersect_shapes(const SceneView& scene, uint32_t quads, uint32_t spheres) {
    for (uint32_t i = 0; i < quads; ++i) intersect_leaf(scene, PrimitiveKind::quad, i);
    for (uint32_t i = 0; i < spheres; ++i) intersect_leaf(scene, PrimitiveKind::sphere, scene.quads.size + i);
  }

  [[nodiscard]] CUTRACE_FN Ray instance_ray(const SceneView& scene, uint32_t instance) const {
    return eval_transform<F>(scene, instance, ray.time).ray_to_local(ray);
  }
};

/// The fraction of its light that a shadow ray delivers in a scene with no volumes, given the result of its query.
CUTRACE_FN vec3 shadow_transmittance(const Hit& hit) { return vec3(hit.found() ? 0.0F : 1.0F); }

/// 1 / direction, which stays finite even for a ray along an axis.
CUTRACE_FN float safe_inverse(float x) { return 1 / std::copysign(max(std::fabs(x), 1e-18F), x); }
CUTRACE_FN vec3 safe_inverse(const vec3& v) { return {safe_inverse(v.x), safe_inverse(v.y), safe_inverse(v.z)}; }

/// Box tests widen their distances by this fraction, so that rounding never loses a hit.
inline constexpr float box_slack = 8 * epsilon;

/// Whether the ray may be within the box before `t_max`.
CUTRACE_FN bool intersect_box(const vec3& low, const vec3& high, const Ray& ray, float t_max) {
  const vec3 inverse = safe_inverse(ray.direction);
  const vec3 a = (low - ray.origin) * inverse;
  const vec3 b = (high - ray.origin) * inverse;
  const float entry = max(max(min(a.x, b.x), min(a.y, b.y)), max(min(a.z, b.z), 0));
  const float exit = min(min(max(a.x, b.x), max(a.y, b.y)), min(max(a.z, b.z), t_max));
  return entry <= exit * (1 + box_slack);
}

}  // namespace cutrace::device
