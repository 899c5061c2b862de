// Writes the primitives and their vertices.
#pragma once

#include "host/bake/plan.h"
#include "host/bake/shutter.h"
#include "host/bake/unit_shapes.h"

namespace cutrace {

/// Returns the face that each quad was made from. `matrices` are the objects' at time 0.
std::vector<Face> bake_geometry(const Scene& scene, const Plan& plan, const std::vector<glm::dmat4>& matrices,
                                SceneBuffer& buffer, SceneView& view);

/// The vertices of the deforming meshes and of all their steps, which are the last.
device::Span<device::Vertex> deforming_vertices(const Scene& scene, const Plan& plan, const SceneView& view);

struct DeformedBoxes {
  Aabb world;               ///< It holds the deforming meshes that are in world space.
  std::vector<Aabb> steps;  ///< One for each step of the others, in the order of Plan::instanced_meshes.
};

/// Rewrites those vertices for a frame. `matrices` are the objects' as its shutter opens.
DeformedBoxes deform_vertices(const Scene& scene, const Plan& plan, const std::vector<glm::dmat4>& matrices,
                              const Shutter& shutter, const SceneBuffer& buffer, const SceneView& view);

device::Sphere make_sphere(const glm::dvec3& center, double radius);

/// These boxes hold every point at which a ray can be found to hit the shape.
Aabb box_around(const Face& face);
Aabb box_around(const device::Sphere& sphere);

}  // namespace cutrace
