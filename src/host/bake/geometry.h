// Writes the primitives, which no frame changes.
#pragma once

#include "host/bake/plan.h"
#include "host/bake/unit_shapes.h"

namespace cutrace {

/// Returns the face that each quad was made from. `matrices` are the objects' at time 0.
std::vector<Face> bake_geometry(const Scene& scene, const Plan& plan, const std::vector<glm::dmat4>& matrices,
                                SceneBuffer& buffer, SceneView& view);

device::Sphere make_sphere(const glm::dvec3& center, double radius);

/// These boxes hold every point at which a ray can be found to hit the shape.
Aabb box_around(const Face& face);
Aabb box_around(const device::Sphere& sphere);

/// Maps normals as the matrix maps surfaces, though not to unit length. The matrix need have no inverse.
glm::dmat3 cofactors(const glm::dmat3& linear);

}  // namespace cutrace
