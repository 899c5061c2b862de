// The closed shapes whose insides a path keeps track of, as a device reads them.
#pragma once

#include <array>
#include <cstdint>
#include <glm/glm.hpp>

#include "cutrace/records/span.h"

namespace cutrace::device {

/// What fills the shapes of one material. The coefficients are for each unit of length.
struct alignas(16) Medium {
  glm::vec3 extinction{0};
  float ior = 0;  ///< It is 0 if the material does not refract, so that the index around it holds inside too.
  glm::vec3 scattering{0};
};

/// Only materials with a lower index can fill a volume.
inline constexpr std::uint32_t max_volume_materials = 0xffff;

/// A volume is a closed shape that has a medium, or that refracts and may touch another. Its size is the space that it
/// encloses. The low bits of a size differ from one volume to the next.
struct Volumes {
  Span<float> primitive_sizes;  ///< The size of the volume that each primitive bounds, in its own space, or 0.
  /// The factor for the sizes of an instance's primitives or, if the instance replaces their materials, its own size.
  Span<float> instance_sizes;
  Span<Medium> media;     ///< There is one for each material, and then a vacuum.
  bool touching = false;  ///< Whether a volume may touch another, or a pane.
  bool scatter = false;   ///< Whether any medium scatters light.
  bool lit = false;       ///< Whether a shadow ray from within such a medium may reach a light.
  /// The centres and radii of some of the lights that lie in such media, near which rays should scatter more often.
  std::array<glm::vec4, 4> lamps{};
  std::uint32_t lamp_count = 0;
};

}  // namespace cutrace::device
