// What a device is asked to do, and what it gives back.
#pragma once

#include <cstdint>
#include <glm/glm.hpp>

#include "cutrace/records/film_options.h"

namespace cutrace {

inline constexpr int tile_side = 8;
inline constexpr int tile_pixels = tile_side * tile_side;

/// Cuts the rendered region of each view into square tiles: in rows, view after view. A tile's pixels lie in rows too,
/// and those outside the region are not traced.
struct FilmLayout {
  int width = 0;  ///< This is the size of the whole image.
  int height = 0;
  Region region;
  int views = 1;

  [[nodiscard]] constexpr std::uint32_t tiles_across() const { return (region.width + tile_side - 1) / tile_side; }
  [[nodiscard]] constexpr std::uint32_t tiles_per_view() const {
    return tiles_across() * ((region.height + tile_side - 1) / tile_side);
  }
  [[nodiscard]] constexpr std::uint32_t tiles() const { return tiles_per_view() * views; }

  /// A tile's pixels, counted from the top left of the rendered region.
  [[nodiscard]] constexpr Region tile_region(std::uint32_t tile) const {
    const std::uint32_t in_view = tile % tiles_per_view();
    const int x = static_cast<int>(in_view % tiles_across()) * tile_side;
    const int y = static_cast<int>(in_view / tiles_across()) * tile_side;
    return {x, y, region.width - x < tile_side ? region.width - x : tile_side,
            region.height - y < tile_side ? region.height - y : tile_side};
  }

  /// The place of a tile's pixel when the regions lie in rows, view after view, or -1 if it is outside its region.
  [[nodiscard]] constexpr std::int64_t row_index(std::uint32_t tile, int pixel) const {
    const Region own = tile_region(tile);
    const int x = pixel % tile_side;
    const int y = pixel / tile_side;
    if (x >= own.width || y >= own.height) return -1;
    return (std::int64_t{tile / tiles_per_view()} * region.height + own.y + y) * region.width + own.x + x;
  }
};

/// The sampling strategies that MIS combines. Tests use each alone, which is unbiased wherever it can find the lights.
enum class Strategy : std::uint8_t { both, lights, materials };

struct TraceSettings {
  FilmLayout layout;
  std::uint64_t seed = 0;
  int max_bounces = 8;
  float clamp = 0;  ///< If positive, the most that scattered light adds to a sample at a time.
  Filter filter = Filter::box;
  Strategy strategy = Strategy::both;
  bool transparent = false;
  bool material_aovs = false;  ///< Whether the AOVs include emission, metallic and roughness.
  bool denoiser_guides = false;
  bool see_through = false;  ///< Whether smooth glass shows a transparent picture's background.
  glm::vec3 backdrop{1};     ///< The background that tinted glass takes to be behind it.
};

/// Samples are summed in floats from one multiple of this to the next, by one CUDA thread or in one batch of the CPU.
/// Work that is cut only there gives the same bytes however it is cut. With more, one warp could hold up a small job.
inline constexpr std::uint32_t sample_block = 16;

struct SampleRange {
  std::uint32_t first = 0;
  std::uint32_t count = 0;

  /// The multiples of `size` cut the range into this many blocks.
  [[nodiscard]] constexpr std::uint32_t blocks(std::uint32_t size) const {
    return count == 0 ? 0 : (first + count - 1) / size - first / size + 1;
  }

  [[nodiscard]] constexpr SampleRange block(std::uint32_t index, std::uint32_t size) const {
    const std::uint32_t start = (first / size + index) * size;
    const std::uint32_t begin = start > first ? start : first;
    return {begin, (start + size < first + count ? start + size : first + count) - begin};
  }
};

/// What the camera sees first in a pixel. Zero where it sees nothing.
struct Aovs {
  glm::vec3 albedo;    ///< Averaged over the pixel.
  float depth;         ///< At the pixel's centre, along the camera's axis.
  glm::vec3 normal;    ///< Averaged over the pixel.
  std::uint32_t id;    ///< At the pixel's centre.
  glm::vec3 emission;  ///< Averaged over the pixel.
  float metallic;      ///< Averaged over the pixel.
  glm::vec3 position;  ///< At the pixel's centre, in world space.
  float roughness;     ///< Averaged over the pixel. Its square is GGX's alpha.
  // Only denoising fills these. They are the albedo and the normal of what mirrors and glass show.
  glm::vec3 guide_albedo;
  glm::vec3 guide_normal;
};

}  // namespace cutrace
