// What fills space. Nothing is remembered along a path: each question is answered by a ray from the point itself.
#pragma once

#include "reference/hit.h"

namespace cutrace::reference {

struct Medium {
  dvec3 extinction{0};
  dvec3 scattering{0};
  double anisotropy = 0;

  [[nodiscard]] dvec3 transmittance(double distance) const;
  /// The phase function, for light that travels in one direction and then in the other.
  [[nodiscard]] double phase(const dvec3& before, const dvec3& after) const;
  [[nodiscard]] dvec3 scatter(const dvec3& before, Random& random) const;
};

/// Lists the closed objects that refract or hold a medium, the smallest first.
std::vector<Volume> find_volumes(const World& world);

Medium medium_at(const World& world, const dvec3& point);

/// A point just behind the hit, and behind all that lies in its plane.
dvec3 point_behind(const Hit& hit);

/// Returns whether light meets the surface at all. If so, it sets the hit's `other_ior`.
bool is_interface(Hit& hit);

/// What the back of a shape that is not closed leaves of the light on the way to the viewer.
dvec3 open_shape_transmittance(const Hit& hit);

}  // namespace cutrace::reference
