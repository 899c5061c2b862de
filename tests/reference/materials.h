// Each material of docs/materials.md as a list of lobes.
#pragma once

#include <vector>

#include "reference/hit.h"
#include "reference/lobe.h"

namespace cutrace::reference {

std::vector<Lobe> simple_lobes(const Hit& hit);
std::vector<Lobe> principled_lobes(const Hit& hit);

/// A white mirror about `normal`, bent so that it sends the viewer's image above the true surface.
Lobe mirroring_lobe(const Hit& hit, dvec3 normal, const dvec3& tangent = dvec3(0));

Lobe lambert_lobe(const Hit& hit, const dvec3& normal, const dvec3& albedo);

struct GlassValues {
  dvec3 color;
  double weight = 1;
  double specular = 1;
  bool thin = false;
  double dispersion = 0;
};

/// Adds a reflection and a transmission on the facets of `lobe`.
void add_glass(std::vector<Lobe>& lobes, const Hit& hit, Lobe lobe, const GlassValues& values);

}  // namespace cutrace::reference
