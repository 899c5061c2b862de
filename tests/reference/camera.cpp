#include "reference/camera.h"

namespace cutrace::reference {

Ray camera_ray(const Scene& scene, double time, const dvec2& film, const dvec2& lens) {
  const Camera& camera = scene.camera;
  const dmat4 carrier = object_to_world(scene, camera.parent, time);
  const dvec3 position = move_point(carrier, camera.position.at(time));
  const dvec3 target = move_point(carrier, camera.look_at.at(time));
  const dvec3 forward = normalize(target - position);
  const dvec3 right = normalize(cross(forward, move_vector(carrier, camera.up.at(time))));
  const dvec3 up = cross(right, forward);

  // In heights of the picture, from its middle.
  const dvec2 place = (film - dvec2(scene.film.width, scene.film.height) / 2.0) / double(scene.film.height);
  const dvec2 shift = camera.shift.at(time) * dvec2(1.0 * scene.film.width / scene.film.height, 1);
  const dvec3 sideways = (shift.x + place.x) * right + (shift.y - place.y) * up;
  const double focus = camera.focus_distance ? camera.focus_distance->at(time) : distance(position, target);
  const double height_in_focus =
      camera.height ? camera.height->at(time) : 2 * focus * std::tan(glm::radians(camera.fov.at(time)) / 2);

  const dvec3 sharp_point = position + focus * forward + height_in_focus * sideways;
  const dvec3 lens_center = camera.height ? sharp_point - focus * forward : position;
  const dvec3 origin = lens_center + camera.aperture.at(time) / 2 * (lens.x * right + lens.y * up);
  return {origin, normalize(sharp_point - origin)};
}

dvec2 filter_offset(Filter filter, const dvec2& in_square, Random& random) {
  if (filter == Filter::box) return in_square - 0.5;
  constexpr double deviation = 0.5;
  constexpr double radius = 2;
  while (true) {
    const dvec2 offset = radius * random.in_disk();
    if (random.uniform() < std::exp(-dot(offset, offset) / (2 * squared(deviation)))) return offset;
  }
}

}  // namespace cutrace::reference
