// Shapes as a device reads them. Primitives are numbered in one run: quads, then spheres, then triangles.
#pragma once

#include <cstdint>
#include <glm/glm.hpp>

namespace cutrace::device {

struct alignas(16) Vertex {
  glm::vec3 position;
  std::uint32_t normal;  ///< Packed by pack_direction, or 0 if there is none.
  glm::vec2 uv;
  std::uint32_t color;    ///< The bytes of an sRGB colour and of a linear alpha.
  std::uint32_t tangent;  ///< Packed like `normal`. Its lowest bit is set if the texture mapping is mirrored.
};

/// A parallelogram as three planes, each of which gives a point the coordinate dot(xyz, point) + w.
struct alignas(16) Quad {
  glm::vec4 height;  ///< Gives the height above the front.
  glm::vec4 u;       ///< Like `v`, it runs from -1 to 1 across the quad.
  glm::vec4 v;
};

/// A copy of a quad that is in no BVH. Copies that are coplanar have the very same `height`.
struct alignas(16) RankedQuad {
  Quad quad;
  std::uint32_t primitive;
};

/// A sphere is anchored at its point nearest to the origin, so that a huge one is as exact there as a small one.
struct alignas(16) Sphere {
  glm::vec3 anchor;
  float radius;
  glm::vec3 spoke;  ///< The vector from the centre to the anchor.
  float unused;
};

struct Affine {
  glm::mat3 linear;
  glm::vec3 translation;
};

/// A mesh or the unit sphere under a transform. An instance whose root is `none` only carries a moving light.
struct alignas(16) Instance {
  glm::mat3 inverse;  ///< The inverse of `to_world.linear`.
  Affine to_world;
  std::uint32_t root;      ///< The root of the mesh's BVH, its MeshBox, or `sphere_root` for the unit sphere.
  std::uint32_t material;  ///< Replaces the primitives' own materials, unless it is `none`.
  std::uint32_t id;
  std::uint32_t first_pose;  ///< Poses are spaced evenly over the open shutter, and replace `to_world`.
  std::uint32_t pose_count;  ///< 0 if the instance does not move while the shutter is open.
  /// A mesh that deforms while the shutter is open has a shape for each of so many equal steps of that time. If this
  /// is not 0, their roots replace `root`.
  std::uint32_t step_count;
  std::uint32_t step_roots;  ///< The offset of those roots in the scene buffer, in units of 64 bytes.
};

inline constexpr std::uint32_t sphere_root = 0xfffffffe;

/// Gives the object id of the primitives from `first` up to the next part, when they are hit outside an instance.
struct Part {
  std::uint32_t first;
  std::uint32_t id;
};

/// `forward` leads to the centre of the view at distance 1, which a shift moves off the axis. The length of `right` is
/// a pixel's width over its height.
struct Camera {
  glm::vec3 position;
  float half_height;  ///< Half the view's height at distance 1, or at any distance if it is orthographic.
  glm::vec3 right;
  float lens_radius;
  glm::vec3 up;
  float focus_distance;
  glm::vec3 forward;
  std::uint32_t orthographic;
  std::uint64_t stream;
};

}  // namespace cutrace::device
