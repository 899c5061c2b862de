// Parts to build test scenes from.
#pragma once

#include <numbers>

#include "cutrace/scene.h"

namespace cutrace::pictures {

using glm::dvec2;
using glm::dvec3;
using std::numbers::pi;

/// Returns the object's index.
int add(Scene& scene, const Shape& shape, const Material& material = {}, const Transform& transform = {},
        int parent = -1);
int add_group(Scene& scene, const Transform& transform, int parent = -1);
MeshInstance keep(Scene& scene, Mesh mesh);

/// 16 by 16 pixels, seen from (0, 0, 4).
Scene empty_scene(int max_bounces);

/// A floor of albedo `floor_albedo` at y = 0, of which the camera sees x = place.x and z = -place.y, from just above.
Scene floor_from_above();
inline constexpr double floor_albedo = 0.5;

/// A floor under a dim sky with much variety, seen from the front and above. Things up to a unit from (0, 1, 0) fill
/// the picture.
Scene showcase(int max_bounces = 3);

inline Material matte(const dvec3& color) { return {.color = color}; }
inline Material glowing(const dvec3& radiance) { return {.color = dvec3(0), .emission = radiance}; }

inline Material glass_of(double ior, double roughness = 0) {
  return {.type = MaterialType::glass, .color = dvec3(1), .roughness = roughness, .ior = ior};
}
inline Material fog(const dvec3& density, const dvec3& albedo = dvec3(1), double anisotropy = 0) {
  return {
      .type = MaterialType::clear, .medium_density = density, .medium_albedo = albedo, .medium_anisotropy = anisotropy};
}

/// A square at height `y` that faces up.
Quad level_square(double y, double half_side);

/// A value that goes evenly from `start` to `end` in the first second.
template <class T>
Keyed<T> going(const T& start, const T& end, Ease ease = Ease::linear) {
  return {{{0, start}, {1, end}}, ease};
}

/// A closed, flat-shaded ball of radius 1, with 4 `rings` (`rings` - 1) triangles and texture coordinates.
Mesh ball_mesh(int rings);
Mesh smooth_ball_mesh(int rings);

/// The square from (-1, 0, -1) to (1, 0, 1), facing up, in `side` by `side` cells of uneven size.
Mesh sheet_mesh(int side);

/// A texture of `width` by `height` random pixels, with all channels from `least` up.
Texture add_noise_texture(Scene& scene, int width, int height, int least = 0);

/// A dim random sky with one patch of the given radiance, high up and across the image's seam.
ImageSky patchy_sky(float patch);

}  // namespace cutrace::pictures
