#pragma once

#include <glm/glm.hpp>
#include <glm/gtc/color_space.hpp>

namespace cutrace {

/// Alpha stays as it is.
inline glm::vec4 linear_from_srgb(const glm::vec4& color) {
  return glm::convertSRGBToLinear(glm::clamp(color, 0.0F, 1.0F));
}

}  // namespace cutrace
