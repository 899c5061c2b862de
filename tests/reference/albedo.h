#pragma once

#include "reference/space.h"

namespace cutrace::reference {

/// GGX facets whose Fresnel term goes from f0 to f90 reflect x f0 + y f90 toward a viewer at that cosine.
dvec2 facet_albedo(double roughness, double cosine);

/// The share of the light that rough glass scatters, without its partial reflection (x) and with it (y).
dvec2 glass_albedo(double eta, double roughness, double cosine);

/// The share of the light that white sheen reflects.
double sheen_albedo(double roughness, double cosine);

}  // namespace cutrace::reference
