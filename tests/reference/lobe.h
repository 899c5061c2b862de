#pragma once

#include <cstdint>
#include <functional>

#include "reference/microfacets.h"
#include "reference/random.h"

namespace cutrace::reference {

struct Scattered {
  dvec3 direction{0, 0, 1};
  dvec3 weight{0};
  bool narrow = false;  ///< Of the lobe that it came from.
};

/// One way of scattering. A material is a sum of them. Directions are in the world, and point away from the surface.
struct Lobe {
  enum class Kind : std::uint8_t { lambert, reflection, refraction, thin_transmission, brushed, sheen };

  Kind kind = Kind::lambert;
  dmat3 frame;  ///< Its z is the normal, on the viewer's side.
  dvec3 toward_viewer;
  /// The share of light that takes this way, by the cosine between the viewer and the facet.
  std::function<dvec3(double)> share;
  Microfacets facets;
  double eta = 1;
  dvec2 spread{0};
  double sheen_roughness = 0;
  bool behind = false;  ///< A Lambert lobe whose frame has been turned over, and which so lets light through.

  [[nodiscard]] bool transmits() const { return kind == Kind::refraction || kind == Kind::thin_transmission; }
  [[nodiscard]] bool crosses() const { return transmits() || behind; }
  [[nodiscard]] bool broad() const { return kind == Kind::lambert || kind == Kind::sheen; }
  [[nodiscard]] double view_cosine() const { return dot(toward_viewer, frame[2]); }

  /// So near to a mirror that it finds lights with a size far better than samples of those lights find it.
  [[nodiscard]] bool narrow() const;

  /// The scattering function times the cosine. Zero for a sharp lobe.
  [[nodiscard]] dvec3 response(const dvec3& toward_light) const;
  [[nodiscard]] Scattered scatter(Random& random) const;

  /// How often it is worth following; positive if it scatters at all.
  [[nodiscard]] double worth() const;
};

}  // namespace cutrace::reference
