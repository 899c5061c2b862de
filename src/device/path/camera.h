#pragma once

#include "cutrace/records/work.h"
#include "device/geometry/ray.h"
#include "device/sampling/philox.h"
#include "device/sampling/sobol.h"
#include "device/sampling/warp.h"
#include "device/scene_access.h"

namespace cutrace::device {

struct Pixel {
  int x;
  int y;
  int view;
  bool inside;  ///< Whether the pixel is in the rendered region.
};

CUTRACE_FN Pixel pixel_of(const FilmLayout& layout, uint32_t tile, int index) {
  const uint32_t in_view = tile % layout.tiles_per_view();
  const int x = static_cast<int>(in_view % layout.tiles_across()) * tile_side + index % tile_side;
  const int y = static_cast<int>(in_view / layout.tiles_across()) * tile_side + index / tile_side;
  return {layout.region.x + x, layout.region.y + y, static_cast<int>(tile / layout.tiles_per_view()),
          x < layout.region.width && y < layout.region.height};
}

CUTRACE_FN const Camera& first_camera(const SceneView& scene, int view) {
  return scene.cameras[view * scene.camera_poses];
}

CUTRACE_FN uint32_t pixel_key(const SceneView& scene, const TraceSettings& settings, const Pixel& pixel) {
  return pixel_key(settings.seed, first_camera(scene, pixel.view).stream, pixel.x, pixel.y);
}

template <Features F>
CUTRACE_FN Camera eval_camera(const SceneView& scene, int view, float time) {
  if ((F & feature::motion) == 0) return first_camera(scene, view);
  const GridPosition at = grid_position(scene.camera_poses, time);
  const Camera& a = scene.cameras[view * scene.camera_poses + at.index];
  const Camera& b = scene.cameras[view * scene.camera_poses + at.index + (scene.camera_poses > 1 ? 1 : 0)];
  const auto mix = [&](auto member) { return lerp(a.*member, b.*member, at.fraction); };
  return {mix(&Camera::position), mix(&Camera::half_height),    mix(&Camera::right),   mix(&Camera::lens_radius),
          mix(&Camera::up),       mix(&Camera::focus_distance), mix(&Camera::forward), a.orthographic};
}

/// The ray through `position`, which is in pixels from the top left, and `lens`, which is a point of the unit disk.
CUTRACE_FN Ray camera_ray(const Camera& camera, const FilmLayout& layout, const vec2& position, const vec2& lens,
                          float time) {
  const auto height = static_cast<float>(layout.height);
  const float scale = camera.half_height / height;
  const vec3 across = camera.right * ((2 * position.x - static_cast<float>(layout.width)) * scale) +
                      camera.up * ((height - 2 * position.y) * scale);
  const vec3 on_lens = (camera.right * lens.x + camera.up * lens.y) * camera.lens_radius;
  const float parallel = camera.orthographic != 0 ? 1 : 0;
  return {camera.position + (on_lens + across * parallel),
          normalize(camera.forward + across * (1 - parallel) - on_lens * (1 / camera.focus_distance)), time};
}

/// The unit vector along which the camera measures depth.
CUTRACE_FN vec3 camera_axis(const Camera& camera) {
  return cross(camera.up, camera.right) / std::sqrt(dot(camera.right, camera.right));
}

/// The area, at right angles to a ray in that direction, over which one pixel's rays are spread at a point.
CUTRACE_FN float pixel_footprint(const Camera& camera, const FilmLayout& layout, const vec3& point,
                                 const vec3& direction) {
  const vec3 axis = camera_axis(camera);
  const float depth = camera.orthographic != 0 ? 1 : dot(point - camera.position, axis);
  return square(2 * depth * camera.half_height / static_cast<float>(layout.height)) *
         std::sqrt(dot(camera.right, camera.right)) * dot(direction, axis);
}

/// The inverse of `camera_ray`: the position whose ray through `lens` meets a point that is in front of the camera.
CUTRACE_FN vec2 project(const Camera& camera, const FilmLayout& layout, const vec3& point, const vec2& lens) {
  const vec3 on_lens = (camera.right * lens.x + camera.up * lens.y) * camera.lens_radius;
  const vec3 offset = point - camera.position - on_lens;
  const float depth = dot(offset, camera_axis(camera));
  const vec3 across = (offset - (camera.forward - on_lens * (1 / camera.focus_distance)) * depth) *
                      (camera.orthographic != 0 ? 1 : 1 / depth);
  const auto height = static_cast<float>(layout.height);
  const vec2 place(dot(across, camera.right) / dot(camera.right, camera.right), -dot(across, camera.up));
  return (place * (height / camera.half_height) + vec2(layout.width, height)) * 0.5F;
}

/// `Plain` leaves out the code of the Gaussian filter and of the lens.
template <Features F, bool Plain = false>
CUTRACE_FN Ray sample_camera(const SceneView& scene, const TraceSettings& settings, int view, const vec2& corner,
                             const Sampler& sampler) {
  const float time = has<F>(scene, feature::motion) ? sampler.get_2d(Dimension::time).x : 0;
  const Camera camera = eval_camera<F>(scene, view, time);
  vec2 offset = sampler.get_2d(Dimension::pixel);
  if (!Plain && settings.filter == Filter::gaussian) offset = sample_gaussian(offset) + 0.5F;
  vec2 lens(0);
  if (!Plain && camera.lens_radius > 0) lens = sample_disk(sampler.get_2d(Dimension::lens));
  return camera_ray(camera, settings.layout, corner + offset, lens, time);
}

}  // namespace cutrace::device
