// Lights and the sky as a device reads them.
#pragma once

#include <array>
#include <cstdint>
#include <glm/glm.hpp>

#include "cutrace/records/bvh.h"
#include "cutrace/records/span.h"

namespace cutrace::device {

/// One bit each, so that a set of them is a mask, and clang makes no switch of the tests.
namespace light_kind {
inline constexpr std::uint32_t point = 1;
inline constexpr std::uint32_t sun = 2;
inline constexpr std::uint32_t sphere = 4;
inline constexpr std::uint32_t flat = 8;  ///< A triangle, unless it is also a `parallelogram`.
inline constexpr std::uint32_t sky = 16;
inline constexpr std::uint32_t shapes = 31;

// Added to a shape.
inline constexpr std::uint32_t instanced = 32;  ///< Given in the space of its instance.
inline constexpr std::uint32_t varying = 64;    ///< Its radiance varies, and is read from its surface.
inline constexpr std::uint32_t two_sided = 128;
inline constexpr std::uint32_t parallelogram = 256;
inline constexpr std::uint32_t portal =
    512;  ///< A flat light that is only an opening, through which the sky is sought.
inline constexpr std::uint32_t shows_sky = sky | portal;
}  // namespace light_kind

/// A sampled sky is light 0. Portals, suns and surfaces each lie together; surfaces by instance, then primitive.
struct alignas(16) Light {
  glm::vec3 color;  ///< Radiance; a point's intensity; a sun's irradiance.
  std::uint32_t kind;
  glm::vec3 shape0;  ///< The three are read and written only through device/light/light_shapes.h.
  std::uint32_t instance;
  glm::vec3 shape1;
  std::uint32_t primitive;
  glm::vec3 shape2;
  std::uint32_t parent_slot;  ///< In the light tree: node x 8 + child.
};

/// Eight lights or clusters of them, with enough to guess what each is worth at a point. Unused ones have no power.
struct alignas(32) LightNode {
  using Lanes = std::array<float, bvh_width>;
  std::array<Lanes, 3> center;
  Lanes finite;  ///< 0 where the centre is a direction.
  Lanes radius;
  Lanes smoothing;  ///< 1 / (4 radius), or 0.
  Lanes variance;   ///< The mean squared distance of the power from the centre.
  Lanes power;
  /// Nothing is sent in a direction d with dot(axis, d) + spread <= 0, or the same of -d times `two_sided`.
  std::array<Lanes, 3> axis;
  Lanes cone_offset;
  Lanes two_sided;
  Lanes cone_radius;                              ///< The radius, and by how much more the spread can make it count.
  std::array<std::uint32_t, bvh_width> children;  ///< A light, or a node plus `inner_bit`.
  std::uint32_t count;
  std::uint32_t parent_slot;  ///< In its parent.

  static constexpr std::uint32_t inner_bit = 0x80000000;
};

enum class SkyKind : std::uint8_t { gradient, palette, image };

/// The density, 16 times that of even sampling, above which a direction of a sky image counts as its sun.
inline constexpr float sun_pdf_threshold = 1.27F;

struct Sky {
  SkyKind kind = SkyKind::gradient;
  glm::vec3 base{0};   ///< A gradient's mean; a palette's brightness.
  glm::vec3 scale{0};  ///< A gradient's slope; a palette's contrast; an image's factor.
  glm::vec3 frequency{0};
  glm::vec3 phase{0};  ///< In turns.
  float turn = 0;      ///< An image's, about +Y.
  std::int32_t width = 0;
  std::int32_t height = 0;
  Span<glm::vec3> texels;
  std::int32_t columns = 0;
  std::int32_t rows = 0;
  bool sampled = false;
  /// Directions whose density is no higher are left to the windows.
  float min_pdf = 0;
  Span<float> marginal_cdf;     ///< rows + 1 running sums from 0 to 1.
  Span<float> conditional_cdf;  ///< columns + 1 of the same for each row.
  /// Beside each run of n + 1 sums: entry i is the cell in which i / n falls, so that a search starts near its end.
  Span<std::uint16_t> marginal_guide;
  Span<std::uint16_t> conditional_guide;
};

struct Lighting {
  Sky sky;
  Span<Light> lights;
  Span<LightNode> nodes;    ///< The root is first. If the sky is sampled, it is the root's first child.
  std::uint32_t kinds = 0;  ///< Of all the lights together.
  std::uint32_t first_portal = 0;
  std::uint32_t portal_count = 0;
  std::uint32_t first_sun = 0;  ///< Of those that have a disk.
  std::uint32_t sun_count = 0;
  std::uint32_t first_surface = 0;
  std::uint32_t surface_count = 0;
};

}  // namespace cutrace::device
