// What textures and skies hold.
#pragma once

#include "reference/space.h"

namespace cutrace::reference {

/// The linear value of a material's texture; all ones if the slot is empty.
dvec4 texture_value(const Scene& scene, const Material& material, Slot slot, const dvec2& uv, const dvec2& second_uv);

dvec3 sky_radiance(const Environment& sky, const dvec3& direction, double time);

}  // namespace cutrace::reference
