#pragma once

#include "reference/space.h"

namespace cutrace::reference {

/// GGX facets whose Fresnel term goes from f0 to f90 reflect x f0 + y f90 toward a viewer at that cosine.
dvec2 facet_albedo(double roughness, double cosine);

}  // namespace cutrace::reference
