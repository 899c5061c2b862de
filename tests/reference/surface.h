#pragma once

#include <vector>

#include "reference/hit.h"
#include "reference/lobe.h"

namespace cutrace::reference {

/// How a hit scatters light toward one viewer.
class Surface {
 public:
  Surface(const Hit& hit, const dvec3& toward_viewer);

  /// The shading normal, on the viewer's side.
  [[nodiscard]] dvec3 normal() const { return normal_; }

  /// The scattering function times the cosine, without its sharp lobes.
  [[nodiscard]] dvec3 response(const dvec3& toward_light) const;
  [[nodiscard]] Scattered scatter(Random& random) const;

 private:
  /// A reflection must stay above the geometric surface, and a refraction must cross it.
  [[nodiscard]] bool on_right_side(const Lobe& lobe, const dvec3& direction) const;

  dvec3 face_;  ///< The geometric normal, on the viewer's side.
  dvec3 normal_;
  std::vector<Lobe> lobes_;
};

}  // namespace cutrace::reference
