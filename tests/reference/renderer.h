// A second renderer, written to be read rather than to be fast: double precision, independent random numbers, no
// BVH, no roulette and no mixing of strategies. It shares the Scene with the real one, and nothing else.
#pragma once

#include <cstdint>

#include "reference/random.h"
#include "reference/world.h"

namespace cutrace::reference {

enum class Quantity : std::uint8_t { radiance, albedo, normal };

struct Shot {
  double time = 0;
  bool transparent = false;
  Quantity quantity = Quantity::radiance;
};

class Renderer {
 public:
  /// The scene must outlive it.
  Renderer(const Scene& scene, const Shot& shot) : shot_(shot), at_opening_(scene, shot.time) {}

  /// One unbiased estimate of a pixel, with its alpha. `in_square` is uniform over the unit square.
  [[nodiscard]] dvec4 sample(int x, int y, const dvec2& in_square, Random& random) const;

 private:
  [[nodiscard]] dvec4 trace(const World& world, const Ray& ray, Random& random) const;

  Shot shot_;
  World at_opening_;
};

}  // namespace cutrace::reference
