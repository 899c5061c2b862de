#include "reference/space.h"

#include <glm/gtc/matrix_transform.hpp>

namespace cutrace::reference {

dmat3 frame_about(const dvec3& z, const dvec3& toward) {
  dvec3 y = cross(z, toward);
  if (dot(y, y) <= 1e-24 * dot(toward, toward)) y = cross(z, std::abs(z.x) < 0.5 ? dvec3(1, 0, 0) : dvec3(0, 1, 0));
  y = normalize(y);
  return {cross(y, z), y, z};
}

dmat4 object_to_world(const Scene& scene, int object, double time) {
  if (object < 0) return dmat4(1);
  const Transform& own = scene.objects[object].transform;
  const dvec3 angles = radians(own.rotate.at(time));
  // Each line acts on a point before the line above it does.
  dmat4 matrix = object_to_world(scene, scene.objects[object].parent, time);
  matrix = translate(matrix, own.translate.at(time));
  matrix *= mat4_cast(own.orientation.at(time));
  matrix = rotate(matrix, angles.z, dvec3(0, 0, 1));
  matrix = rotate(matrix, angles.y, dvec3(0, 1, 0));
  matrix = rotate(matrix, angles.x, dvec3(1, 0, 0));
  return scale(matrix, own.scale.at(time));
}

}  // namespace cutrace::reference
