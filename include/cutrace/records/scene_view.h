#pragma once

#include <cstdint>
#include <glm/glm.hpp>

#include "cutrace/records/bvh.h"
#include "cutrace/records/geometry.h"
#include "cutrace/records/learned.h"
#include "cutrace/records/lighting.h"
#include "cutrace/records/shading.h"
#include "cutrace/records/span.h"
#include "cutrace/records/volumes.h"

namespace cutrace {

namespace device {

/// What a scene uses. Device code takes a set of these as a template argument, and leaves out the code of the others.
using Features = std::uint32_t;
namespace feature {
inline constexpr Features bvh = 1;
inline constexpr Features instances = 2;
inline constexpr Features motion = 4;  ///< Something moves while the shutter is open.
inline constexpr Features cut_outs = 8;
inline constexpr Features principled = 16;
inline constexpr Features special_lights = 32;  ///< Some lights are instanced or varying.
inline constexpr Features mesh_boxes = 64;      ///< `Accel::octant` or `Accel::none` replaces the BVHs.
inline constexpr Features extended = 128;       ///< A material has the extended BSDF.
inline constexpr Features shadowless_lights = 256;
inline constexpr Features view_lighting = 512;  ///< Each view has a Lighting of its own.
inline constexpr Features volumes = 1024;       ///< There are volumes, panes or `clear` shapes.
inline constexpr Features learned = 2048;       ///< Paths are guided, or share the caustics with light paths.
inline constexpr Features all = 4095;
}  // namespace feature

}  // namespace device

/// All that a device reads of a scene. The scene buffer starts with one.
struct SceneView {
  template <class T>
  using Span = device::Span<T>;

  Span<device::BufferLine> buffer;  ///< The whole buffer, in which BVH nodes and texels are found by their offsets.
  device::Features features = 0;
  bool emissive = false;  ///< Whether a ray can find light by hitting an emitter or by leaving the scene.
  bool layered = false;   ///< Whether a material with the principled BSDF has a coat, transmission or anisotropy.
  std::uint32_t material_traits = 0;  ///< Those that any material has.

  Span<device::Quad> quads;
  Span<device::Sphere> spheres;  ///< The last is the unit sphere, which only instances show.
  Span<glm::uvec3> triangles;
  std::uint32_t first_triangle = 0;
  Span<device::Vertex> vertices;
  Span<glm::vec2> second_uvs;  ///< Empty, or one for each vertex.
  Span<std::uint32_t> primitive_materials;
  /// The area of the surface that each primitive is part of. The lowest two bits are the axis that it faces along.
  Span<float> surface_areas;
  float plane_error = 0;  ///< How far rounding may move the plane of any quad or triangle.
  Span<device::Part> parts;
  Span<device::Instance> instances;
  Span<device::Affine> poses;
  device::AccelView accel;

  Span<device::Material> materials;
  Span<device::RankedQuad> ranked_quads;  ///< The quads that are in no BVH, in the order in which they win ties.
  Span<device::Texture> textures;
  Span<device::Tables> tables;
  Span<device::ExtendedValues> extended_values;
  device::ExtendedTables extended_tables;
  device::Volumes volumes;
  device::Caustics caustics;
  device::Guide guide;
  device::Lighting lighting;
  Span<device::Lighting> view_lightings;  ///< Empty, or one for each view in place of `lighting`.
  glm::vec3 origin{0};                    ///< The point of the world that is the devices' origin.

  Span<device::Camera> cameras;  ///< Each view has `camera_poses` of them, spaced evenly over the open shutter.
  std::uint32_t camera_poses = 1;
};

}  // namespace cutrace
