// Shapes as a device reads them. Primitives are numbered in one run: quads, then spheres, then triangles.
#pragma once

#include <cstdint>
#include <glm/glm.hpp>

namespace cutrace::device {

struct alignas(16) Vertex {
  glm::vec3 position;
  std::uint32_t normal;  ///< From pack_direction; 0 for none.
  glm::vec2 uv;
  std::uint32_t color;    ///< sRGB bytes and linear alpha.
  std::uint32_t tangent;  ///< From pack_direction, its lowest bit set for a mirrored mapping; 0 for none.
};

/// Three planes, each giving dot(xyz, point) + w.
struct alignas(16) Quad {
  glm::vec4 height;  ///< Over the front.
  glm::vec4 u;       ///< From -1 to 1 across the quad.
  glm::vec4 v;
};

/// Measured from its point nearest to the origin, so that a huge sphere is as exact there as a small one.
struct alignas(16) Sphere {
  glm::vec3 anchor;
  float radius;
  glm::vec3 spoke;  ///< From the centre to the anchor.
  float unused;
};

struct Affine {
  glm::mat3 linear;
  glm::vec3 translation;
};

/// A mesh or the unit sphere, put somewhere. One with no root only carries a moving light.
struct alignas(16) Instance {
  glm::mat3 inverse;  ///< Of `to_world.linear`.
  Affine to_world;
  std::uint32_t root;      ///< Of the mesh's index; `sphere_root` for the unit sphere.
  std::uint32_t material;  ///< In place of the primitives' own, unless `none`.
  std::uint32_t id;
  std::uint32_t first_pose;  ///< Poses lie evenly over the open shutter, and replace `to_world`.
  std::uint32_t pose_count;  ///< 0 if it stands still meanwhile.
};

inline constexpr std::uint32_t sphere_root = 0xfffffffe;

/// The object that the primitives from `first` on belong to, where they are in no instance.
struct Part {
  std::uint32_t first;
  std::uint32_t id;
};

struct Camera {
  glm::vec3 position;
  float half_height;  ///< At distance 1, or everywhere if orthographic.
  glm::vec3 right;
  float lens_radius;
  glm::vec3 up;
  float focus_distance;
  glm::vec3 forward;
  std::uint32_t orthographic;
  std::uint64_t stream;
};

}  // namespace cutrace::device
