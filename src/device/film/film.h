// The kernels that work on the render buffers. Each is called with the number of a tile in its launch, and of a pixel
// in that tile. The buffers hold tile after tile, and sums in double precision.
#pragma once

#include <array>
#include <cstring>

#include "cutrace/records/learned.h"
#include "cutrace/records/work.h"
#include "device/film/tonemap.h"

namespace cutrace::device {

/// Where the results for a launch's tiles go.
template <class Pixel>
struct TileOutput {
  Pixel* pixels;
  const std::uint32_t* slots;  ///< The position of each tile in `pixels`. If null, they lie side by side.

  [[nodiscard]] CUTRACE_FN Pixel& at(std::uint32_t tile, int pixel) const {
    return pixels[std::size_t{slots != nullptr ? slots[tile] : tile} * tile_pixels + pixel];
  }
};

/// Adds samples to the sums: in floats within a block, and block after block. So the result does not depend on where
/// between blocks the work was cut.
struct Accumulate {
  std::uint32_t tile_count;
  SampleRange samples;
  const glm::vec4* results;  ///< By sample, then tile, then pixel. They are aligned to their size.
  TileOutput<glm::dvec4> sums;
  bool overwrite;  ///< These are the tiles' first samples.

  CUTRACE_FN void operator()(std::uint32_t tile, int pixel) const {
    glm::dvec4 sum = overwrite ? glm::dvec4(0) : sums.at(tile, pixel);
    const glm::vec4* own = results + std::size_t{tile} * tile_pixels + pixel;
    for (std::uint32_t block = 0, row = 0; block < samples.blocks(sample_block); ++block) {
      glm::vec4 part(0);
      for (const std::uint32_t end = row + samples.block(block, sample_block).count; row < end; ++row)
        part += aligned(own[std::size_t{row} * tile_count * tile_pixels]);
      sum += glm::dvec4(part);
    }
    sums.at(tile, pixel) = sum;
  }
};

/// An array that takes one member of each pixel's Aovs.
struct AovPlane {
  std::uint32_t* words;
  std::uint32_t first;  ///< The member's place in Aovs, in words.
  std::uint32_t count;
  bool z_up;  ///< The member is a vector, which is turned so that +Y becomes +Z.

  /// With no AOVs, it writes zeros.
  CUTRACE_FN void write(std::size_t pixel, const Aovs* aovs) const {
    for (std::uint32_t i = 0; i < count; ++i) {
      std::uint32_t word = 0;
      const std::uint32_t source = first + (z_up && i > 0 ? 3 - i : i);
      if (aovs != nullptr) memcpy(&word, reinterpret_cast<const std::uint32_t*>(aovs) + source, sizeof word);
      constexpr std::uint32_t sign = 1U << 31;
      words[pixel * count + i] = z_up && i == 1 && word != 0 ? word ^ sign : word;
    }
  }
};

inline constexpr std::size_t max_planes = 8;

/// Divides the sums by their samples, and puts the pixels in rows, view after view. A tile with no samples is black.
struct Resolve {
  std::uint32_t tile_count;
  FilmLayout layout;
  const std::uint32_t* samples;  ///< For each tile.
  const glm::dvec4* sums;
  const Aovs* tiled_aovs;  ///< If null, the AOVs resolve to zero.
  const SplatSum* splats;  ///< What light paths have added, in rows like the outputs. It may be null.
  double splat_unit;       ///< The radiance that one step of those sums is worth.
  bool transparent;
  Tonemap curve;
  DisplayTransform display;
  // An output that is null is left out.
  glm::vec4* color;
  Aovs* aovs;
  glm::u8vec4* image;
  std::array<AovPlane, max_planes> planes;
  std::uint32_t plane_count;

  CUTRACE_FN void operator()(std::uint32_t tile, int pixel) const {
    const std::int64_t to = layout.row_index(tile, pixel);
    if (to < 0) return;
    const std::size_t from = std::size_t{tile} * tile_pixels + pixel;

    const std::uint32_t count = samples[tile];
    glm::vec4 mean = count > 0 ? glm::vec4(sums[from] * (1.0 / count)) : glm::vec4(0);
    if (splats != nullptr && count > 0)
      mean += glm::vec4(glm::dvec3(splats[to][0], splats[to][1], splats[to][2]) * splat_unit, 0);
    // A shadow catcher that has gained light has a negative sum.
    mean.a = transparent ? clamp_to(mean.a, 1) : 1;
    if (color != nullptr) color[to] = mean;
    const Aovs* own = count > 0 && tiled_aovs != nullptr ? tiled_aovs + from : nullptr;
    if (aovs != nullptr) aovs[to] = own != nullptr ? *own : Aovs{};
    // A kernel's arguments are copied to local memory if they are indexed by a variable.
    CUTRACE_UNROLL
    for (std::uint32_t i = 0; i < max_planes; ++i) {
      if (i < plane_count) planes[i].write(to, own);
    }
    if (image == nullptr) return;
    const std::uint32_t bytes = to_display(mean, curve, display);
    image[to] = glm::u8vec4(bytes, bytes >> 8, bytes >> 16, bytes >> 24);
  }
};

}  // namespace cutrace::device
