// Lights and the sky as a device reads them.
#pragma once

#include <array>
#include <cstdint>
#include <glm/glm.hpp>

#include "cutrace/records/bvh.h"
#include "cutrace/records/span.h"

namespace cutrace::device {

/// The bits of Light::kind. Each shape has its own, so that a set of them is a mask and clang makes no switch of them.
namespace light_kind {
inline constexpr std::uint32_t point = 1;
inline constexpr std::uint32_t sun = 2;
inline constexpr std::uint32_t sphere = 4;
inline constexpr std::uint32_t flat = 8;  ///< A triangle, unless it is also a `parallelogram`.
inline constexpr std::uint32_t sky = 16;
inline constexpr std::uint32_t shapes = 31;

// These flags are added to a shape.
inline constexpr std::uint32_t instanced = 32;  ///< The shape is in the space of the light's instance.
inline constexpr std::uint32_t varying = 64;    ///< The radiance varies, and is read from the material.
inline constexpr std::uint32_t two_sided = 128;
inline constexpr std::uint32_t parallelogram = 256;
/// A portal is a flat light that is only an opening, such as a window, through which the sky is sampled.
inline constexpr std::uint32_t portal = 512;
inline constexpr std::uint32_t shows_sky = sky | portal;
inline constexpr std::uint32_t shadowless = 1024;  ///< Rays pass through the light, and gain its radiance as they do.
}  // namespace light_kind

/// Portals, suns and surfaces each lie together; surfaces by instance, then primitive.
struct alignas(16) Light {
  glm::vec3 color;  ///< A surface's radiance, a point's intensity, or a sun's irradiance.
  std::uint32_t kind;
  glm::vec3 shape0;  ///< The three are read and written only through device/light/light_shapes.h.
  std::uint32_t instance;
  glm::vec3 shape1;
  std::uint32_t primitive;
  glm::vec3 shape2;
  std::uint32_t parent_slot;  ///< The light's position in the light tree: 8 x node + child.
};

/// A node of the light tree: up to eight lights or clusters, with what `importance` needs. Unused ones have no power.
struct alignas(32) LightNode {
  using Lanes = std::array<float, bvh_width>;
  std::array<Lanes, 3> center;
  Lanes finite;  ///< 1, or 0 for an infinitely far light, whose centre is a direction.
  Lanes radius;
  Lanes smoothing;  ///< 1 / (4 radius), or 0 for a point.
  Lanes variance;   ///< The mean squared distance of the power from the centre.
  Lanes power;
  /// A child emits only in directions d with dot(axis, d) + cone_offset > 0, and if it is two-sided, in -d too.
  std::array<Lanes, 3> axis;
  Lanes cone_offset;
  Lanes two_sided;
  Lanes cone_radius;                              ///< The radius, enlarged by how far it can change the cone's test.
  std::array<std::uint32_t, bvh_width> children;  ///< A light's index, or a node's index plus `inner_bit`.
  std::uint32_t count;
  std::uint32_t parent_slot;  ///< As Light::parent_slot; `none` for the root.

  static constexpr std::uint32_t inner_bit = 0x80000000;
};

enum class SkyKind : std::uint8_t { gradient, palette, image };

/// Directions of a sky image count as its sun if their pdf is above this, which is 16 times that of uniform sampling.
inline constexpr float sun_pdf_threshold = 1.27F;

struct Sky {
  SkyKind kind = SkyKind::gradient;
  glm::vec3 base{0};   ///< A gradient's mean, or a palette's brightness.
  glm::vec3 scale{0};  ///< A gradient's slope, a palette's contrast, or an image's factor.
  glm::vec3 frequency{0};
  glm::vec3 phase{0};  ///< A palette's phase, in turns.
  float turn = 0;      ///< An image's rotation about +Y, in turns.
  std::int32_t width = 0;
  std::int32_t height = 0;
  Span<glm::vec3> texels;
  std::int32_t columns = 0;
  std::int32_t rows = 0;
  bool sampled = false;
  float min_pdf = 0;            ///< Directions whose pdf is no higher are sampled through the portals instead.
  Span<float> marginal_cdf;     ///< The rows + 1 values of the CDF over the rows of the sampling grid.
  Span<float> conditional_cdf;  ///< For each row, the columns + 1 values of the CDF over its cells.
  /// Entry i of the guide to a CDF of n cells is the cell in which i / n falls. A search starts from there.
  Span<std::uint16_t> marginal_guide;
  Span<std::uint16_t> conditional_guide;
};

struct Lighting {
  Sky sky;
  Span<Light> lights;
  Span<LightNode> nodes;
  /// The node that a parent slot means by node 0. Views with lights of their own share all but the tree's root. If the
  /// sky is sampled, it is the root's first child.
  std::uint32_t root = 0;
  Span<std::uint32_t> shadowless;  ///< The indices of the lights of that kind, which every scattered ray tests.
  std::uint32_t kinds = 0;         ///< The union of all the lights' kinds.
  std::uint32_t first_portal = 0;
  std::uint32_t portal_count = 0;
  std::uint32_t first_sun = 0;  ///< The range of suns is empty unless one has a disk that rays can hit.
  std::uint32_t sun_count = 0;
  std::uint32_t first_surface = 0;
  std::uint32_t surface_count = 0;
};

}  // namespace cutrace::device
