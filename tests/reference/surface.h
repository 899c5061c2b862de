// The materials of docs/materials.md.
#pragma once

#include <optional>
#include <vector>

#include "reference/hit.h"
#include "reference/lobe.h"

namespace cutrace::reference {

/// How a hit scatters light toward one viewer.
class Surface {
 public:
  /// The hit must outlive it.
  explicit Surface(const Hit& hit);

  /// The scattering function times the cosine, with or without its narrow lobes.
  [[nodiscard]] dvec3 response(const dvec3& toward_light, bool with_narrow) const;
  [[nodiscard]] Scattered scatter(Random& random) const;

  /// What passes straight through, if it is a smooth thin pane.
  [[nodiscard]] dvec3 straight_through() const;

  /// Where a ray in that direction starts; nowhere if it is lost.
  [[nodiscard]] std::optional<dvec3> departure(const dvec3& direction) const;

 private:
  const Hit* hit_;
  std::vector<Lobe> lobes_;
  bool transmits_ = false;
};

}  // namespace cutrace::reference
