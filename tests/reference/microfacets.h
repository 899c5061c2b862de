// The GGX distribution, after Walter et al. 2007 and Heitz 2014. Directions are in the frame of the surface.
#pragma once

#include "reference/space.h"

namespace cutrace::reference {

struct Microfacets {
  dvec2 alpha{0};

  [[nodiscard]] bool smooth() const { return alpha == dvec2(0); }

  /// Their area by direction of their normal.
  [[nodiscard]] double distribution(const dvec3& normal) const {
    const dvec3 stretched(dvec2(normal) / alpha, normal.z);
    return 1 / (pi * alpha.x * alpha.y * squared(dot(stretched, stretched)));
  }

  /// The share that is seen from both directions, with heights correlated.
  [[nodiscard]] double unmasked(const dvec3& a, const dvec3& b) const { return 1 / (1 + lambda(a) + lambda(b)); }

  /// For a point uniform over the unit disk, a normal with the density distribution(normal) normal.z.
  [[nodiscard]] dvec3 normal_at(const dvec2& point) const {
    return normalize(dvec3(alpha * point, std::sqrt(1 - dot(point, point))));
  }

  /// Of the light that such a facet passes on (Walter's equation 41).
  [[nodiscard]] double weight(const dvec3& view, const dvec3& normal, const dvec3& light) const {
    return unmasked(view, light) * dot(view, normal) / (view.z * normal.z);
  }

 private:
  [[nodiscard]] double lambda(const dvec3& direction) const {
    const dvec2 slope = alpha * dvec2(direction) / direction.z;
    return (std::sqrt(1 + dot(slope, slope)) - 1) / 2;
  }
};

/// The fibres of cloth, after Estevez and Kulla 2017.
class Fibres {
 public:
  explicit Fibres(double roughness) : alpha_(squared(std::max(roughness, 0.07))) {}

  /// The scattering function.
  [[nodiscard]] double reflection(const dvec3& view, const dvec3& light) const {
    const double sine = length(dvec2(normalize(view + light)));
    const double distribution = (2 + 1 / alpha_) * std::pow(sine, 1 / alpha_) / (2 * pi);
    return distribution / ((1 + lambda(view.z) + lambda(light.z)) * 4 * view.z * light.z);
  }

 private:
  [[nodiscard]] double lambda(double cosine) const {
    const auto between = [&](double rough, double smooth) { return glm::mix(rough, smooth, squared(1 - alpha_)); };
    const auto fit = [&](double x) {
      return between(21.5473, 25.3245) / (1 + between(3.82987, 3.32435) * std::pow(x, between(0.19823, 0.16801))) +
             between(-1.97760, -1.27393) * x + between(-4.32054, -4.85967);
    };
    return std::exp(cosine < 0.5 ? fit(cosine) : 2 * fit(0.5) - fit(std::max(1 - cosine, 0.0)));
  }

  double alpha_;
};

/// Of unpolarised light. `eta` is the index beyond the surface over the index before it.
inline double dielectric_reflectance(double cosine, double eta) {
  const double refracted_sine_squared = (1 - squared(cosine)) / squared(eta);
  if (refracted_sine_squared >= 1) return 1;
  const double refracted = std::sqrt(1 - refracted_sine_squared);
  const double s = (cosine - eta * refracted) / (cosine + eta * refracted);
  const double p = (eta * cosine - refracted) / (eta * cosine + refracted);
  return (s * s + p * p) / 2;
}

inline dvec3 schlick_reflectance(double cosine, const dvec3& head_on, double grazing) {
  return mix(head_on, dvec3(grazing), squared(squared(1 - cosine)) * (1 - cosine));
}

}  // namespace cutrace::reference
