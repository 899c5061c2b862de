// The interface to all kinds of light: sampling one, and the pdf with which sampling finds what a ray has hit.
#pragma once

#include "device/light/area.h"
#include "device/light/light_tree.h"
#include "device/light/punctual.h"
#include "device/light/sky.h"
#include "device/material/surface.h"

namespace cutrace::device {

CUTRACE_FN LightSample make_light_sample(const AreaSample& sample, const vec3& radiance) {
  return {sample.direction, sample.t_max, radiance * (sample.pdf > 0 ? 1 / sample.pdf : 0), sample.pdf};
}

CUTRACE_FN vec3 plain_radiance(const Light& light, const AreaSample& point) {
  return light.color * static_cast<float>(point.front != 0 || (light.kind & light_kind::two_sided) != 0);
}

/// Samples a light that is not the sky, instanced or varying. Its shape must be among `Shapes`.
template <uint32_t Shapes>
CUTRACE_FN LightSample sample_plain_light(const Light& light, const vec3& origin, const vec2& u) {
  const auto is = [&](uint32_t shape) { return Shapes == shape || (Shapes & light.kind & shape) != 0; };
  if (is(light_kind::point)) return sample_point_light(light, as_point(light).position, origin);
  if (is(light_kind::sun)) return sample_sun_light(light, u);
  const AreaSample sample =
      is(light_kind::sphere) ? sample_sphere_light(light, origin, u) : sample_flat_light(light, origin, u);
  return make_light_sample(sample, plain_radiance(light, sample));
}

/// The factor that turns a pdf of directions in an instance's space into one in the world.
CUTRACE_FN float direction_jacobian(const InstanceTransform& transform, const vec3& local_direction) {
  const glm::mat3 inverse = transform.inverse * inverse_sqrt(dot(local_direction, local_direction));
  return std::fabs(dot(inverse[0], cross(inverse[1], inverse[2])));
}

/// The radiance that an instanced or varying light sends back along a ray in world space, which meets it at `point`.
template <Features F>
CUTRACE_FN vec3 special_radiance(const SceneView& scene, const Light& light, const Ray& ray, const AreaSample& point) {
  const Hit hit{point.distance, light.primitive, light.instance, point.u, point.v};
  const Material& material = scene.materials[material_of<F>(scene, hit)];
  const float opacity = TextureContext<F>{scene, material, ray, hit}.opacity();
  return eval_emission<F>(scene, material, ray, hit, point.front != 0) * opacity;
}

/// Samples a light that is instanced or varying.
template <Features F>
CUTRACE_FN LightSample sample_special_light(const SceneView& scene, const Light& light, const vec3& origin, float time,
                                            const vec2& u) {
  InstanceTransform transform{{glm::mat3(1), vec3(0)}, glm::mat3(1)};
  if ((light.kind & light_kind::instanced) != 0) transform = eval_transform<F>(scene, light.instance, time);
  if ((light.kind & light_kind::point) != 0) return sample_point_light(light, transform.to_world.translation, origin);
  const vec3 local = transform.point_to_local(origin);
  AreaSample sample = (light.kind & light_kind::sphere) != 0 ? sample_sphere_light(light, local, u)
                                                             : sample_flat_light(light, local, u);
  const vec3 step = transform.to_world.linear * sample.direction;
  const float stretch = std::sqrt(dot(step, step));
  sample.pdf *= direction_jacobian(transform, sample.direction / stretch);
  sample.direction = step / stretch;
  sample.t_max = sample.t_max * stretch - light_error(origin, 0);
  if (!(sample.pdf > 0)) return {};
  sample.distance *= stretch;
  return make_light_sample(sample, special_radiance<F>(scene, light, {origin, sample.direction, time}, sample));
}

inline constexpr uint32_t special_light_kinds = light_kind::instanced | light_kind::varying;

template <Features F>
CUTRACE_FN LightSample sample_light(const SceneView& scene, const Sky& sky, const Light& light, const vec3& origin,
                                    float time, const vec2& u) {
  if ((F & feature::special_lights) != 0 && (light.kind & special_light_kinds) != 0)
    return sample_special_light<F>(scene, light, origin, time, u);
  const LightSample sample = (light.kind & light_kind::sky) != 0
                                 ? sample_sky(sky, sample_sky_cell(sky, u))
                                 : sample_plain_light<light_kind::shapes>(light, origin, u);
  if ((light.kind & light_kind::shows_sky) == 0) return sample;
  return with_sky_radiance(sky, light.kind, sample, eval_sky(sky, sample.direction));
}

/// Returns the index of the light that a hit is on, or `none` if that surface is not sampled.
CUTRACE_FN uint32_t find_light(const Lighting& lighting, const Hit& hit) {
  const auto key = [](const auto& at) { return std::uint64_t{at.instance} << 32 | at.primitive; };
  const uint32_t end = lighting.first_surface + lighting.surface_count;
  const uint32_t index =
      partition_point(lighting.first_surface, end, [&](uint32_t i) { return key(lighting.lights[i]) < key(hit); });
  return index < end && key(lighting.lights[index]) == key(hit) ? index : none;
}

/// The pdf with which `sample_light`, from the ray's origin, gives the ray's direction.
template <Features F>
CUTRACE_FN float surface_light_pdf(const SceneView& scene, const Light& light, Ray ray, float distance) {
  float jacobian = 1;
  if ((F & feature::special_lights) != 0 && (light.kind & light_kind::instanced) != 0) {
    const InstanceTransform transform = eval_transform<F>(scene, light.instance, ray.time);
    ray = transform.ray_to_local(ray);
    jacobian = direction_jacobian(transform, ray.direction);
    distance *= std::sqrt(dot(ray.direction, ray.direction));
    ray.direction = normalize(ray.direction);
  }
  if ((light.kind & light_kind::sphere) != 0)
    return jacobian * cone_pdf(sphere_one_minus_cos(as_sphere(light), ray.origin));
  return jacobian * flat_light_pdf(light, make_flat_view(light, ray.origin), ray.direction, distance);
}

/// The pdf with which picking and sampling a portal gives the direction. No ray leaves through two portals.
CUTRACE_FN float portal_pdf(const Lighting& lighting, const Receiver& receiver, const vec3& direction) {
  for (uint32_t i = 0; i < lighting.portal_count; ++i) {
    const Light& portal = lighting.lights[lighting.first_portal + i];
    const auto [corner, edge_u, edge_v] = as_flat(portal);
    const vec3 inward = cross(edge_u, edge_v);
    const float distance = dot(inward, corner - receiver.position) / dot(inward, direction);
    const vec3 offset = receiver.position + direction * distance - corner;
    const vec2 uv(dot(offset, edge_u) / dot(edge_u, edge_u), dot(offset, edge_v) / dot(edge_v, edge_v));
    if (dot(inward, direction) < 0 && distance > 0 && min(uv.x, uv.y) >= 0 && max(uv.x, uv.y) <= 1) {
      return flat_light_pdf(portal, make_flat_view(portal, receiver.position), direction, distance) *
             light_pmf(lighting, portal, receiver);
    }
  }
  return 0;
}

}  // namespace cutrace::device
