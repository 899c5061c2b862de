#include "reference/albedo.h"

#include <algorithm>
#include <array>
#include <map>
#include <optional>

#include "reference/microfacets.h"

namespace cutrace::reference {
namespace {

dvec3 view_at(double cosine) { return {std::sqrt(1 - squared(cosine)), 0, cosine}; }

/// The mean over the unit disk, by the midpoint rule over one half of it; the other half mirrors it.
dvec2 mean_over_disk(const auto& value) {
  constexpr int steps = 48;
  dvec2 sum(0);
  for (int ring = 0; ring < steps; ++ring) {
    // Rings crowd toward the rim, where the steep facets are.
    const double tilt = pi / 2 * (ring + 0.5) / steps;
    for (int spoke = 0; spoke < steps; ++spoke) {
      const double turn = pi * (spoke + 0.5) / steps;
      sum += value(std::sin(tilt) * dvec2(std::cos(turn), std::sin(turn))) * std::sin(2 * tilt);
    }
  }
  return sum * (pi / 2 / (steps * steps));
}

/// A fine grid over the roughness and the root of the cosine, filled as it is needed.
class AlbedoGrid {
 public:
  /// `integrand` takes a roughness, the viewer's direction and a point of the unit disk.
  dvec2 at(double roughness, double cosine, const auto& integrand) {
    const auto entry = [&](int x, int y) {
      std::optional<dvec2>& value = known_.at(x).at(y);
      if (!value) {
        const dvec3 view = view_at(squared(std::max(1.0 * y, 0.25) / side));
        value =
            mean_over_disk([&](const dvec2& point) { return integrand(std::max(1.0 * x / side, 0.02), view, point); });
      }
      return *value;
    };
    const dvec2 place = side * 1.0 * clamp(dvec2(roughness, std::sqrt(std::max(cosine, 0.0))), 0.0, 1 - 1e-9);
    const glm::ivec2 low = place;
    const dvec2 share = fract(place);
    return mix(mix(entry(low.x, low.y), entry(low.x + 1, low.y), share.x),
               mix(entry(low.x, low.y + 1), entry(low.x + 1, low.y + 1), share.x), share.y);
  }

 private:
  static constexpr int side = 64;
  std::array<std::array<std::optional<dvec2>, side + 1>, side + 1> known_;
};

}  // namespace

dvec2 facet_albedo(double roughness, double cosine) {
  thread_local AlbedoGrid grid;
  return grid.at(roughness, cosine, [](double own_roughness, const dvec3& view, const dvec2& point) {
    const Microfacets facets{dvec2(squared(own_roughness))};
    const dvec3 facet = facets.normal_at(point);
    const dvec3 light = reflect(-view, facet);
    const double grazing = schlick_reflectance(dot(view, facet), dvec3(0), 1).x;
    return light.z > 0 ? dvec2(1 - grazing, grazing) * facets.weight(view, facet, light) : dvec2(0);
  });
}

dvec2 glass_albedo(double eta, double roughness, double cosine) {
  thread_local std::map<double, AlbedoGrid> grids;
  return grids[eta].at(roughness, cosine, [eta](double own_roughness, const dvec3& view, const dvec2& point) {
    const Microfacets facets{dvec2(squared(own_roughness))};
    const dvec3 facet = facets.normal_at(point);
    if (dot(view, facet) <= 0) return dvec2(0);
    const dvec3 back = reflect(-view, facet);
    const dvec3 through = refract(-view, facet, 1 / eta);
    const double reflected = back.z > 0 ? facets.weight(view, facet, back) : 0;
    const double refracted = through.z < 0 ? facets.weight(view, facet, through) : 0;
    const double fresnel = dielectric_reflectance(dot(view, facet), eta);
    return dvec2(fresnel < 1 ? refracted : reflected, glm::mix(refracted, reflected, fresnel));
  });
}

double sheen_albedo(double roughness, double cosine) {
  thread_local AlbedoGrid grid;
  const auto integrand = [](double own_roughness, const dvec3& view, const dvec2& point) {
    const dvec3 light(point, std::sqrt(1 - dot(point, point)));
    return dvec2(pi * Fibres(own_roughness).reflection(view, light));
  };
  return grid.at(roughness, cosine, integrand).x;
}

}  // namespace cutrace::reference
