// Prepares what the devices need to choose among coplanar surfaces, as device/geometry/coplanar.h does.
#pragma once

#include "device/geometry/ray.h"
#include "host/bake/instances.h"
#include "host/bake/unit_shapes.h"

namespace cutrace {

/// Writes `surface_areas`, and the `plane_error` of all that is in no instance. A quad is a surface, and so are the
/// triangles of a mesh that have one material and face along one axis.
void measure_surfaces(const Plan& plan, std::span<const Face> faces, SceneBuffer& buffer, SceneView& view);

/// The `plane_error` of the instanced meshes, whose own bounds are `blas_boxes`.
float instance_plane_error(const PosedInstances& instances, std::span<const Aabb> blas_boxes);

/// Does the same for triangles in world space that lie in the box, which may be empty.
float box_plane_error(const Aabb& box);

/// Whether the smaller face lies in the plane of the larger, as far as floats can tell.
bool are_coplanar(const Face& a, const Face& b);

/// Lists the primitives, as hits, of the flat things that are opaque, dark and smaller than `area`. A thing is a quad,
/// a box, or a run of a mesh's triangles with one material. A solid is left out, since it stops shadow rays itself.
std::vector<device::Hit> find_labels(const Plan& plan, std::span<const Face> faces, const SceneView& scene, float area,
                                     bool with_moving);

/// Writes `ranked_quads`. Coplanar ones tie exactly, so the loop over them needs no tolerance: the first wins. The view
/// must have its materials.
void rank_quads(std::span<const Face> faces, SceneBuffer& buffer, SceneView& view);

}  // namespace cutrace
