#pragma once

#include "reference/space.h"

namespace cutrace::reference {

/// What a film of that index, so many nanometres thick, reflects of light from the air. Each channel of the base under
/// it has the index that reflects `head_on`.
dvec3 film_reflectance(double ior, double thickness, double cosine, const dvec3& head_on);

}  // namespace cutrace::reference
