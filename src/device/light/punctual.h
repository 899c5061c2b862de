// Lights with no surface: points, spots and suns.
#pragma once

#include "device/light/light_shapes.h"
#include "device/sampling/warp.h"

namespace cutrace::device {

CUTRACE_FN LightSample sample_point_light(const Light& light, const vec3& position, const vec3& origin) {
  const vec3 offset = position - origin;
  const float scale = inverse_sqrt(max(dot(offset, offset), tiny));
  const vec3 direction = offset * scale;
  const float falloff = saturate(as_point(light).cone.w - dot(vec3(as_point(light).cone), direction));
  // The shadow ray stops short, so that a light that is set on a surface still shines.
  const float t_max = (1 - 64 * epsilon) / scale - 64 * epsilon * max_component(absolute(position));
  return {direction, t_max, light.color * square(falloff * scale), 0};
}

/// The mean cosine over a sun's disk, which is its irradiance over the product of its radiance and solid angle.
CUTRACE_FN float sun_foreshortening(const Light& sun) { return 1 - 0.5F * as_sun(sun).one_minus_cos; }

CUTRACE_FN LightSample sample_sun_light(const Light& sun, const vec2& u) {
  const auto [direction, one_minus_cos] = as_sun(sun);
  return {make_frame(direction).to_world(sample_cone(u, one_minus_cos)), far_away,
          sun.color * (1 / sun_foreshortening(sun)), one_minus_cos > 0 ? cone_pdf(one_minus_cos) : 0};
}

CUTRACE_FN bool sees_sun(const Light& sun, const vec3& direction) {
  const vec3 chord = direction - as_sun(sun).direction;
  return dot(chord, chord) < 2 * as_sun(sun).one_minus_cos;
}

CUTRACE_FN vec3 sun_radiance(const Light& sun) {
  return sun.color * (cone_pdf(as_sun(sun).one_minus_cos) / sun_foreshortening(sun));
}

}  // namespace cutrace::device
