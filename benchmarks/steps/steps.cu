// The two steps that a GPU's ray repeats, each alone in a kernel. The counts include loading the ray, which the path
// kernel keeps in registers.

#include "device/accel/compressed_bvh.h"

namespace cutrace::device {

__global__ void node_kernel(const CompressedNode* nodes, const BoxRay* rays, float t_max, uint32_t* hits) {
  const CompressedNode node = nodes[threadIdx.x];
  hits[threadIdx.x] = intersect_node(node, rays[threadIdx.x], t_max);
}

__global__ void triangle_kernel(const __grid_constant__ SceneView scene, const ShearedRay* rays, Hit* hits) {
  const Hit hit = intersect_rows(scene, rays[threadIdx.x], 3 * threadIdx.x, none);
  if (hit.distance > 0) hits[threadIdx.x] = hit;
}

}  // namespace cutrace::device
