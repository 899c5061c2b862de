// Light paths, for the caustics that the camera sees directly. One starts as a light sample from a point on a caster,
// so it is aimed at what is smooth and serves every kind of light. It follows smooth bounces, and joins each receiver
// that it meets to the camera. caustic_mis.h says how it shares that light with the camera's paths.
#pragma once

#include "device/caustics/casters.h"
#include "device/kernel/bounce.h"

namespace cutrace::device {

template <class Trace>
class LightPathTracer {
 public:
  CUTRACE_FN LightPathTracer(const SceneView& scene, const TraceSettings& settings, const LightPaths& paths,
                             uint32_t index, Trace& trace)
      : scene_(scene), settings_(settings), paths_(paths), trace_(trace) {
    const std::uint64_t number = paths.first + index;
    // No pixel has these coordinates. A key serves only so many paths, since a float has 24 bits.
    const uint32_t key = pixel_key(scene, settings, {-1, static_cast<int>(number >> 22), paths.view});
    path_.sampler = make_sampler(key, static_cast<uint32_t>(number & 0x3fffff));
    path_.bounces = -1;  // The start has random numbers of its own.
    path_.ray.time = has<all>(scene, feature::motion) ? path_.get_2d(Dimension::time).x : 0;
  }

  CUTRACE_FN TrainingSplat run() {
    const uint32_t rays_before = trace_.rays;
    for (Hit hit = start(); hit.distance > 0 && hit.distance < far_away && bounce(hit);) {
      hit = fly(scene_, scene_.lighting, settings_, path_, volume_, 0, nullptr, trace_);
      hit = pass_surfaces(scene_, scene_.lighting, settings_, path_, volume_, hit, nullptr, trace_);
    }
    result_.rays = trace_.rays - rays_before;
    return result_;
  }

 private:
  static constexpr Features all = feature::all;

  /// Gives the path the light that falls on a caster, and returns its hit there. The distance is 0 if there is none.
  CUTRACE_FN Hit start() {
    const CasterPoint point =
        sample_caster(scene_, path_.ray.time, path_.get_2d(Dimension::scatter), path_.get_2d(Dimension::choices));
    result_.caster = point.caster;
    const DirectLight direct = sample_direct_light<all>(scene_, scene_.lighting, path_, {point.position, vec3(0)});
    const LightSample& light = direct.sample;
    if (!(max_component(light.weight) * direct.pick.pmf * point.area > 0)) return no_hit(0);

    // A real ray finds the point, because another surface in its plane may hide it.
    const float size = std::sqrt(scene_.caustics.casters[point.caster].area);
    const float tied = kind_of(scene_, point.hit.primitive) != PrimitiveKind::sphere ? scene_.plane_error : 0;
    const float lead = min(min(max(tied / max_tie_fraction, 0.002F * size), 0.05F * size), 0.5F * light.t_max);
    path_.ray = {point.position + light.direction * lead, -light.direction, path_.ray.time};
    const Hit hit = trace_(path_query<all>(path_, no_hit(1.5F * lead)));
    if (hit.primitive != point.hit.primitive || hit.instance != point.hit.instance ||
        std::fabs(hit.distance - lead) > 0.1F * lead)
      return no_hit(0);

    const Surface surface = make_surface(HitGeometry<all>{scene_, path_.ray, hit}, vec3(0));
    volume_.interior = find_interior(scene_, surface.origin, path_.ray.time, trace_);
    const float t_max = light.t_max - tie_tolerance(scene_, light.t_max) - 4 * (surface.setback + surface.ray_offset);
    VolumeShadow shadow{{{surface.origin, light.direction, path_.ray.time}, no_hit(t_max), AlphaMode::stochastic},
                        volume_.interior,
                        settings_.max_bounces - 2};
    const vec3 arrives = trace_transmittance(scene_, shadow, trace_);
    if (!(max_component(arrives) > 0)) return no_hit(0);
    path_.bounces = settings_.max_bounces - 2 - shadow.max_panes;  // Each pane was one.
    if ((scene_.materials[material_of<all>(scene_, hit)].traits & trait::boundary) != 0) {
      volume_.crossing = cross_boundary(scene_, path_.ray, hit, surface, volume_.interior, trace_);
      if (!volume_.crossing.visible) return no_hit(0);
    }
    first_cosine_ = dot(surface.normal, light.direction);
    first_density_ = caster_density(scene_.caustics, hit);
    light_pdf_ = light.pdf * direct.pick.pmf;
    path_.throughput =
        arrives * light.weight * (first_cosine_ * point.area / (direct.pick.pmf * scene_.caustics.light_paths));
    first_bounce_ = path_.bounces;
    return hit;
  }

  /// Returns whether the path goes on.
  CUTRACE_FN bool bounce(const Hit& hit) {
    if (path_.bounces >= settings_.max_bounces || !path_.alive()) return false;
    const PathVertex vertex = find_vertex<all>(scene_, path_.ray, hit, volume_);
    const auto type = static_cast<BsdfType>(vertex.traits & trait::bsdf_type_mask);
    if (type < first_specular && path_.bounces > first_bounce_) connect(type, vertex, hit);
    if ((vertex.traits & trait::caster) == 0 || caster_density(scene_.caustics, hit) == 0) return false;

    const Surface& surface = vertex.surface;
    const ShadingResult shaded = shade_anywhere(type, vertex, hit, path_, {});
    const vec3 wo = -path_.ray.direction;
    const vec3& wi = shaded.next.wi;
    if (shaded.next.pdf > 0 || !is_reversible(surface, wo, wi)) return false;
    // Unlike radiance, power does not change with the index. Shading normals need a factor too (Veach 1997, 5.3).
    const float eta = dot(surface.normal, wi) < 0 ? relative_index(vertex.material, surface) : 1;
    const float adjoint = square(eta) * std::fabs(dot(surface.normal, wi) * dot(surface.shading_normal, wo) /
                                                  (dot(surface.normal, wo) * dot(surface.shading_normal, wi)));
    const PathState arrived = path_;
    path_.throughput *= shaded.channel_weight * shaded.next.weight * adjoint;
    path_.ray = {surface.origin + spawn_ray(surface, shaded.underside, -wo, wi).shift, wi, path_.ray.time};
    ++path_.bounces;
    leave_surface(scene_, vertex.traits, surface, arrived, hit.distance, path_, volume_);
    return path_.alive();
  }

  /// The code of all the BSDFs is large, so a light path has one copy of it.
  CUTRACE_RARE ShadingResult shade_anywhere(BsdfType type, const PathVertex& vertex, const Hit& hit,
                                            const PathState& path, const DirectLight& direct) const {
    // Only the connection to the camera has a sample of light, and needs the pdf of guided directions.
    const bool guided = direct.pick.pmf > 0;
    return shade_vertex<all>(scene_, type, vertex, hit, path, direct, make_bounce_samples(path), guided);
  }

  /// Adds the light that the vertex scatters toward the camera to a pixel.
  CUTRACE_FN void connect(BsdfType type, const PathVertex& vertex, const Hit& hit) {
    const FilmLayout& layout = settings_.layout;
    const Surface& surface = vertex.surface;
    const Camera camera = eval_camera<all>(scene_, paths_.view, path_.ray.time);
    if (!(dot(surface.origin - camera.position, camera_axis(camera)) > 0) || is_culled(vertex.traits, surface)) return;
    const vec2 lens = sample_disk(path_.sampler.get_2d(Dimension::lens));
    const vec2 position = project(camera, layout, surface.origin, lens);
    vec2 place = position - vec2(layout.region.x, layout.region.y);
    if (settings_.filter == Filter::gaussian) place += sample_gaussian(path_.sampler.get_2d(Dimension::pixel));
    const vec2 size(layout.region.width, layout.region.height);
    if (!(place.x >= 0 && place.y >= 0 && place.x < size.x && place.y < size.y)) return;

    // The BSDF is made for the camera's ray, since some are not reciprocal.
    const PathState seen{camera_ray(camera, layout, position, lens, path_.ray.time), path_.sampler, path_.throughput};
    const vec3 wi = -path_.ray.direction;
    const float factor = receiver_factor(camera, settings_, vertex.traits, surface, seen.ray.direction, wi);
    if (factor == 0) return;
    const float distance = dot(surface.origin - seen.ray.origin, seen.ray.direction);
    const ShadingResult shaded = shade_anywhere(type, vertex, {distance, hit.primitive, hit.instance, hit.u, hit.v},
                                                seen, {.pick = {.pmf = 1}, .sample = {wi}});
    vec3 light = path_.throughput * shaded.channel_weight * shaded.to_light.value * factor;
    if (!(max_component(light) > 0)) return;
    VolumeShadow shadow{
        {{surface.origin, -seen.ray.direction, path_.ray.time}, no_hit(distance), AlphaMode::stratified, path_.sampler},
        volume_.interior,
        0};
    light *= trace_transmittance(scene_, shadow, trace_);
    if (!(max_component(light) > 0)) return;

    const float camera_pdf = equivalent_pdf(shaded.to_light.pdf * factor, first_cosine_, first_density_);
    const glm::ivec2 pixel(place);
    if (paths_.training != nullptr) {
      if (mean(light) > result_.light && mean(light) < far_away)
        result_ = {mean(light), light_pdf_ > 0 ? camera_pdf / light_pdf_ : 0, result_.caster, 0, pixel};
      return;
    }
    light =
        clamp_contribution(settings_, light * (light_pdf_ > 0 ? mis_weight(settings_, light_pdf_, camera_pdf) : 1), 1);
    SplatSum& sum = paths_.splats[std::size_t{1} * pixel.y * layout.region.width + pixel.x];
    // Rounding at random keeps the light that is less than one step.
    const float dither = path_.get_2d(Dimension::opacity).x;
    CUTRACE_UNROLL
    for (int channel = 0; channel < 3; ++channel)
      atomic_add(sum[channel], static_cast<std::uint64_t>(min(light[channel] * paths_.scale + dither, 0x1p56F)));
  }

  const SceneView& scene_;
  const TraceSettings& settings_;
  const LightPaths& paths_;
  Trace& trace_;
  PathState path_{};  // Its throughput is the power that the path carries.
  VolumeState volume_;
  int first_bounce_ = 0;
  float first_cosine_ = 0;
  float first_density_ = 0;
  float light_pdf_ = 0;
  TrainingSplat result_{};
};

/// Traces the path of that index within the range.
template <class Trace>
CUTRACE_FN void trace_light_path(const SceneView& scene, const TraceSettings& settings, const LightPaths& paths,
                                 uint32_t index, Trace& trace) {
  const TrainingSplat result = LightPathTracer<Trace>(scene, settings, paths, index, trace).run();
  if (paths.training != nullptr) paths.training[index] = result;
}

}  // namespace cutrace::device
