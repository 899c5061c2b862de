#include "reference/albedo.h"

#include <algorithm>
#include <array>
#include <optional>

#include "reference/microfacets.h"

namespace cutrace::reference {
namespace {

/// By the midpoint rule over half the facets' normals; the other half mirrors it.
dvec2 integrated_albedo(double roughness, double cosine) {
  constexpr int steps = 48;
  const Microfacets facets{dvec2(squared(roughness))};
  const dvec3 view(std::sqrt(1 - squared(cosine)), 0, cosine);
  dvec2 sum(0);
  for (int ring = 0; ring < steps; ++ring) {
    // Rings crowd toward the rim, where the steep facets are.
    const double tilt = pi / 2 * (ring + 0.5) / steps;
    for (int spoke = 0; spoke < steps; ++spoke) {
      const double turn = pi * (spoke + 0.5) / steps;
      const dvec3 facet = facets.normal_at(std::sin(tilt) * dvec2(std::cos(turn), std::sin(turn)));
      const dvec3 light = reflect(-view, facet);
      if (light.z <= 0) continue;
      const double grazing = schlick_reflectance(dot(view, facet), dvec3(0), 1).x;
      sum += dvec2(1 - grazing, grazing) * facets.weight(view, facet, light) * std::sin(2 * tilt);
    }
  }
  return sum * (pi / 2 / (steps * steps));
}

}  // namespace

dvec2 facet_albedo(double roughness, double cosine) {
  // A fine grid over the roughness and the root of the cosine, filled as it is needed.
  constexpr int side = 64;
  thread_local std::array<std::array<std::optional<dvec2>, side + 1>, side + 1> known;
  const auto at = [](int x, int y) {
    std::optional<dvec2>& value = known[x][y];
    if (!value) value = integrated_albedo(std::max(1.0 * x / side, 0.02), squared(std::max(1.0 * y, 0.25) / side));
    return *value;
  };
  const dvec2 place = side * 1.0 * clamp(dvec2(roughness, std::sqrt(std::max(cosine, 0.0))), 0.0, 1 - 1e-9);
  const glm::ivec2 low = place;
  const dvec2 share = fract(place);
  return mix(mix(at(low.x, low.y), at(low.x + 1, low.y), share.x),
             mix(at(low.x, low.y + 1), at(low.x + 1, low.y + 1), share.x), share.y);
}

}  // namespace cutrace::reference
