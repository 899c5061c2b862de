// The contract of a material. Each is a small struct with
//
//   Response eval(const vec3& out, const vec3& in) const;
//   Scattering sample(const vec3& out, const vec2& u, float choice) const;
//
// Directions are unit vectors that point away from the surface, in a frame whose z is the shading normal on the
// viewer's side. `out` is toward the viewer. A sample's weight is eval's value over its pdf.
#pragma once

#include "device/arithmetic.h"

namespace cutrace::device {

struct Response {
  vec3 value;  ///< With the cosine.
  float pdf;
};

struct Scattering {
  vec3 in;
  vec3 weight;  ///< Zero if the sample is lost.
  float pdf;    ///< Zero for a sharp direction.
};

CUTRACE_FN Scattering scattering_from(const vec3& in, const Response& response, bool valid) {
  return {in, response.value * (valid && response.pdf > 0 ? 1 / response.pdf : 0), response.pdf};
}

}  // namespace cutrace::device
