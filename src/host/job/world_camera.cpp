#include "host/job/world_camera.h"

#include "host/bake/cameras.h"
#include "host/scene/pose.h"

namespace cutrace {

Camera world_camera(const Scene& scene, double time) {
  const Camera& own = scene.camera;
  const View view = view_at(scene, own, time);
  const glm::dmat4 carrier = world_matrix(scene, own.parent, time);
  const bool is_level = std::abs(view.to_world[0].y) < 1e-9 && view.to_world[1].y > 1e-3;
  Camera camera{.position = glm::dvec3(view.to_world[3]),
                .look_at = glm::dvec3(carrier * glm::dvec4(own.look_at.at(time), 1)),
                .up = is_level ? glm::dvec3(0, 1, 0) : glm::normalize(glm::dmat3(carrier) * own.up.at(time)),
                .fov = view.fov,
                .aperture = view.aperture,
                .shift = view.shift};
  if (view.height) camera.height = *view.height;
  if (own.focus_distance) camera.focus_distance = view.focus_distance;
  return camera;
}

}  // namespace cutrace
