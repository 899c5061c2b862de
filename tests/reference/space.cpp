#include "reference/space.h"

#include <glm/gtc/matrix_transform.hpp>

namespace cutrace::reference {

dmat3 frame_about(const dvec3& z, const dvec3& toward) {
  dvec3 y = cross(z, toward);
  if (dot(y, y) <= 1e-24 * dot(toward, toward)) y = cross(z, std::abs(z.x) < 0.5 ? dvec3(1, 0, 0) : dvec3(0, 1, 0));
  y = normalize(y);
  return {cross(y, z), y, z};
}

dmat4 matrix_of(const Transform& transform, double time) {
  const dvec3 angles = radians(transform.rotate.at(time));
  // Each line acts on a point before the line above it does.
  dmat4 matrix = translate(dmat4(1), transform.translate.at(time));
  matrix *= mat4_cast(transform.orientation.at(time));
  matrix = rotate(matrix, angles.z, dvec3(0, 0, 1));
  matrix = rotate(matrix, angles.y, dvec3(0, 1, 0));
  matrix = rotate(matrix, angles.x, dvec3(1, 0, 0));
  return scale(matrix, transform.scale.at(time));
}

dmat4 object_to_world(const Scene& scene, int object, double time) {
  if (object < 0) return dmat4(1);
  const Object& own = scene.objects[object];
  return object_to_world(scene, own.parent, time) * matrix_of(own.transform, time);
}

}  // namespace cutrace::reference
