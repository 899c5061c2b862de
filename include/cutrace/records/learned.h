// What a pilot learns about a scene before the render, and what it learns from, as a device reads and writes them.
#pragma once

#include <array>
#include <cstdint>
#include <glm/glm.hpp>

#include "cutrace/records/span.h"

namespace cutrace::device {

inline constexpr int guide_lobes = 8;

/// Where light comes from in one part of the scene. A lobe aims at a point, so that it fits all of the cell.
struct alignas(64) GuideCell {
  using Lobes = std::array<float, guide_lobes>;
  std::array<Lobes, 3> target;
  Lobes sharpness;  ///< The lobe's concentration, over the squared distance to its target.
  Lobes weight;     ///< The probability of sampling the lobe. The BSDF gets what they all leave.
  float survival;   ///< A path's probability of going on from here, for each unit of its throughput.
};

/// The grid has a layer for surfaces that face each of six ways, and one for media.
inline constexpr int guide_layers = 7;

struct Guide {
  Span<GuideCell> cells;     ///< It is empty if paths are not guided.
  Span<std::uint32_t> grid;  ///< The cell of each voxel: by layer, z, y and x.
  glm::vec3 corner{0};
  float scale = 0;  ///< Voxels for each unit of length.
  glm::ivec3 size{1};
  /// Guiding lowers the throughput of the paths that head for light, so roulette away from the cells must be milder.
  float roulette_scale = 1;
};

/// The primitives of an object that may cast caustics.
struct Caster {
  std::uint32_t instance;
  std::uint32_t first_primitive;
  std::uint32_t count;
  std::uint32_t first_cdf;  ///< The count + 1 values of a CDF over the primitives' areas start here.
  float area;               ///< In the world.
};

/// A light path starts on a point of a caster, with a sample of a light from there.
struct Caustics {
  Span<Caster> casters;  ///< They lie by instance, and then by primitive.
  Span<float> primitive_cdfs;
  Span<float> caster_cdf;
  float light_paths = 0;  ///< How many a view has for each sample of its pixels.
};

/// A vertex of a pilot's path at which a guide would choose the direction.
struct TrainingVertex {
  glm::vec3 position;
  std::uint32_t normal;  ///< Packed by pack_direction, or 0 in a medium.
  glm::vec3 direction;
  float distance;    ///< To the next vertex.
  float light;       ///< What the path gained from that direction.
  float throughput;  ///< What it had as it arrived.
  float count;       ///< The inverse of the probability that this vertex was kept, or 0 if there is none.
};

struct TrainingPath {
  float light;   ///< All that the path gained.
  float direct;  ///< The part of that which it had before its first guided direction.
  float bounces;
  std::array<TrainingVertex, 2> vertices;
};

/// What one light path of a pilot adds to the picture, as if it were the only path of its sample.
struct TrainingSplat {
  float light;         ///< It has no MIS weight.
  float camera_ratio;  ///< The density with which the camera finds that path, over that of the light path.
  std::uint32_t caster;
  std::uint32_t rays;
  glm::ivec2 pixel;
};

/// The sums of what light paths bring to a pixel, in fixed point, so that their order does not matter.
using SplatSum = std::array<std::uint64_t, 3>;

/// A range of the light paths of one view. Each of a pixel's samples has `Caustics::light_paths` of them.
struct LightPaths {
  std::uint64_t first = 0;
  std::uint32_t count = 0;
  int view = 0;
  SplatSum* splats = nullptr;         ///< For the view's region, in rows.
  float scale = 0;                    ///< The fixed point's steps in a radiance of 1.
  TrainingSplat* training = nullptr;  ///< If set, it gets an entry for each path in place of the splats.
};

}  // namespace cutrace::device
