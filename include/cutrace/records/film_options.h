#pragma once

#include <cstdint>

namespace cutrace {

/// The Gaussian has a standard deviation of half a pixel, and is cut at a radius of two.
enum class Filter : std::uint8_t { box, gaussian };

enum class Tonemap : std::uint8_t { neutral, aces, none, filmic, agx };

/// The acceleration structure. All three find the same hits.
enum class Accel : std::uint8_t { wide, octant, none };

/// A rectangle of pixels, from the top left.
struct Region {
  int x = 0;
  int y = 0;
  int width = 0;
  int height = 0;
};

}  // namespace cutrace
