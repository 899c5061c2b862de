// Which of several surfaces in one plane a ray meets. Rounding makes their distances differ at random, so hits that are
// within a tolerance of each other tie, and the lowest rank wins. The next ray starts before all of them.
#pragma once

#include "device/geometry/surface_point.h"

namespace cutrace::device {

/// No tolerance is more than this fraction of the distance.
inline constexpr float max_tie_fraction = 0x1p-13F;

/// How far traversal must look for hits that tie with one at that distance, with room for its own rounding.
CUTRACE_FN float tie_limit(float distance) { return distance * (1 + max_tie_fraction + 16 * epsilon); }

/// How much farther along a ray than a hit another may be, and still tie with it.
CUTRACE_FN float tie_tolerance(const SceneView& scene, float distance) {
  return min(64 * epsilon * distance + scene.plane_error, max_tie_fraction * distance);
}

/// What a kind of surface adds to the rank of its area. The first steps are worth about a thousandth of an area, and so
/// order surfaces of one size. `dark_side` is the back of a lamp that shines forward. Glass comes after those whatever
/// its size, and a culled back or a clear face comes last, or else a ray would pass with it what it ties with.
enum class Layer : uint32_t {
  emitter = 0,
  dark_side = 1U << 12,
  opaque = 2U << 12,
  glass = 1U << 30,
  passed = 2U << 30
};

/// Whether a ray in that direction meets the back of the quad or triangle.
template <Features F>
CUTRACE_FN bool meets_back(const SceneView& scene, const Hit& hit, const vec3& direction) {
  if (hit.primitive < scene.quads.size) return dot(vec3(scene.quads[hit.primitive].height), direction) > 0;
  const auto [a, b, c] = vertices_of(scene, hit.primitive);
  const vec3 local = in_instance<F>(hit) ? scene.instances[hit.instance].inverse * direction : direction;
  return dot(cross(b.position - a.position, c.position - a.position), local) > 0;
}

template <Features F>
CUTRACE_FN Layer layer_of(const SceneView& scene, const Hit& hit, const vec3& direction) {
  const uint32_t traits = scene.materials[material_of<F>(scene, hit)].traits;
  const bool lamp = (traits & (trait::emits | trait::unlit)) == trait::emits;
  const bool culled = (traits & trait::backface_culling) != 0;
  if ((culled || (lamp && (traits & trait::emits_from_back) == 0)) && meets_back<F>(scene, hit, direction))
    return culled ? Layer::passed : Layer::dark_side;
  if (lamp) return Layer::emitter;
  if ((traits & trait::clear) != 0) return Layer::passed;
  return (traits & trait::refracts) != 0 ? Layer::glass : Layer::opaque;
}

/// The area in the world of the surface that the hit is on.
template <Features F>
CUTRACE_FN float surface_area(const SceneView& scene, const Hit& hit) {
  const float area = scene.surface_areas[hit.primitive];
  if (!in_instance<F>(hit)) return area;
  const glm::mat3& linear = scene.instances[hit.instance].to_world.linear;
  const int axis = static_cast<int>(as_bits(area) & 3);
  const vec3 across = cross(linear[axis == 0 ? 1 : 0], linear[axis == 2 ? 1 : 2]);
  return area * std::sqrt(dot(across, across));
}

/// The bits of a positive float rise with its value, so the smaller of two surfaces has the lower rank.
template <Features F>
CUTRACE_FN uint32_t rank_of(const SceneView& scene, const Hit& hit, const vec3& direction) {
  return static_cast<uint32_t>(layer_of<F>(scene, hit, direction)) + (as_bits(surface_area<F>(scene, hit)) >> 2);
}

/// Whether `a` wins a tie with `b`. Both are on quads or triangles. With no direction, lamps are seen from the front.
template <Features F>
CUTRACE_FN bool outranks(const SceneView& scene, const Hit& a, const Hit& b, const vec3& direction = vec3(0)) {
  const uint32_t first = rank_of<F>(scene, a, direction);
  const uint32_t second = rank_of<F>(scene, b, direction);
  return first != second ? first < second : is_numbered_before(a, b);
}

/// Whether a hit on a quad or a triangle ties with the closest so far.
CUTRACE_FN bool ties(const SceneView& scene, const Hit& hit, const Hit& closest) {
  return std::fabs(hit.distance - closest.distance) <= tie_tolerance(scene, hit.distance) && closest.found() &&
         kind_of(scene, closest.primitive) != PrimitiveKind::sphere;
}

}  // namespace cutrace::device
