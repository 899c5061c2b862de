#include "reference/renderer.h"

#include "reference/camera.h"
#include "reference/hit.h"
#include "reference/lookup.h"
#include "reference/surface.h"

namespace cutrace::reference {
namespace {

dvec3 bulb_radiance(const World& world, const Bulb& bulb, const dvec3& toward_viewer) {
  return world.intensity_toward(bulb, toward_viewer) / (pi * squared(bulb.radius));
}

/// The cosine-weighted solid angle of a cone is pi times its squared sine.
dvec3 sun_radiance(const SunDisk& sun) { return sun.irradiance / (pi * squared(std::sin(sun.half_angle))); }

/// One sample of a light.
struct LightSample {
  dvec3 light;
  dvec3 direction;
  double range = 0;
  bool from_point = false;
};

LightSample from_bulb(const Hit& hit, const Bulb& bulb, Random& random) {
  const double range = distance(bulb.position, hit.position);
  const dvec3 axis = (bulb.position - hit.position) / range;
  if (bulb.radius == 0) return {hit.world->intensity_toward(bulb, -axis) / squared(range), axis, range, true};
  const bool outside = range > bulb.radius;
  const double depth = outside ? 1 - std::sqrt(1 - squared(bulb.radius / range)) : 2;
  const dvec3 direction = random.in_cone(axis, depth);
  const double miss = range * length(cross(axis, direction));
  const double half_chord = std::sqrt(std::max(squared(bulb.radius) - squared(miss), 0.0));
  return {bulb_radiance(*hit.world, bulb, -direction) * (2 * pi * depth), direction,
          range * dot(axis, direction) + (outside ? -half_chord : half_chord)};
}

LightSample from_sun(const SunDisk& sun, Random& random) {
  const double depth = 1 - std::cos(sun.half_angle);
  return {depth > 0 ? sun_radiance(sun) * (2 * pi * depth) : sun.irradiance, random.in_cone(sun.direction, depth),
          std::numeric_limits<double>::infinity(), depth == 0};
}

dvec3 received(const Hit& hit, const Surface& surface, const LightSample& sample, Random& random) {
  const dvec3 scattered = sample.light * surface.response(sample.direction, sample.from_point);
  const std::optional<dvec3> start = surface.departure(sample.direction);
  if (scattered == dvec3(0) || !start) return dvec3(0);
  const Ray shadow{*start, sample.direction - (*start - hit.position) / sample.range};
  return nearest_hit(*hit.world, shadow, random, sample.range * (1 - 1e-7)) ? dvec3(0) : scattered;
}

dvec3 from_small_lights(const Hit& hit, const Surface& surface, Random& random) {
  dvec3 sum(0);
  for (const Bulb& bulb : hit.world->bulbs) sum += received(hit, surface, from_bulb(hit, bulb, random), random);
  for (const SunDisk& sun : hit.world->suns) sum += received(hit, surface, from_sun(sun, random), random);
  return sum;
}

/// What shines back along a ray. Bulbs and suns count only where from_small_lights has not counted them.
dvec3 emitted(const World& world, const Ray& ray, const std::optional<Hit>& hit, bool with_small_lights) {
  if (!hit) {
    dvec3 sum = sky_radiance(world.scene->environment, ray.direction, world.frame_time);
    for (const SunDisk& sun : world.suns) {
      const bool on_disk = sun.half_angle > 0 && dot(ray.direction, sun.direction) > std::cos(sun.half_angle);
      if (with_small_lights && on_disk) sum += sun_radiance(sun);
    }
    return sum;
  }
  if (hit->body->bulb >= 0) {
    return with_small_lights ? bulb_radiance(world, world.bulbs[hit->body->bulb], -ray.direction) : dvec3(0);
  }
  const Material& material = *hit->material;
  if (material.unlit) return hit->base_color();
  const bool shines = material.emits_from_back || hit->front();
  return shines ? hit->color(material.emission, Slot::emission) : dvec3(0);
}

/// What is left of light after the way from the hit to the viewer, which from a back lies inside the material.
dvec3 transmittance(const Hit& hit) {
  const Material& material = *hit.material;
  if (hit.front() || material.type != MaterialType::principled) return dvec3(1);
  const double time = hit.world->frame_time;
  return pow(material.attenuation_color.at(time), dvec3(hit.distance / material.attenuation_distance.at(time)));
}

/// Keeps one channel of the throughput, and returns one of that channel's wavelengths.
double choose_wavelength(dvec3& throughput, Random& random) {
  const int channel = static_cast<int>(3 * random.uniform());
  throughput *= dmat3(3)[channel];
  return dvec3(610, 545, 460)[channel] + 60 * (random.uniform() + random.uniform() - 1);
}

dvec3 path_radiance(const World& world, Ray ray, std::optional<Hit> hit, Random& random) {
  dvec3 sum(0);
  dvec3 throughput(1);
  std::optional<double> wavelength;
  bool with_small_lights = true;
  for (int bounces = 0;; ++bounces) {
    sum += throughput * emitted(world, ray, hit, with_small_lights);
    if (!hit || bounces == world.scene->film.max_bounces || hit->material->unlit) return sum;
    if (!wavelength && hit->material->dispersion.at(world.frame_time) > 0)
      wavelength = choose_wavelength(throughput, random);
    if (wavelength) hit->wavelength = *wavelength;
    const Surface surface(*hit);
    throughput *= transmittance(*hit);
    sum += throughput * from_small_lights(*hit, surface, random);
    const Scattered next = surface.scatter(random);
    throughput *= next.weight;
    const std::optional<dvec3> start = surface.departure(next.direction);
    if (throughput == dvec3(0) || !start) return sum;
    with_small_lights = next.narrow;
    ray = {*start, next.direction};
    hit = nearest_hit(world, ray, random);
    for (const Hit& lamp :
         passed_hits(world, ray, random, hit ? hit->distance : std::numeric_limits<double>::infinity()))
      sum += throughput * emitted(world, ray, lamp, with_small_lights);
  }
}

}  // namespace

dvec4 Renderer::sample(int x, int y, const dvec2& in_square, Random& random) const {
  const Scene& scene = *at_opening_.scene;
  const double open = scene.animation.shutter / scene.animation.fps;
  const double time = shot_.time + open * random.uniform();
  const dvec2 film = dvec2(x, y) + 0.5 + filter_offset(scene.film.filter, in_square, random);
  const Ray ray = camera_ray(scene, time, film, random.in_disk());
  return open > 0 ? trace(at_opening_.at(time), ray, random) : trace(at_opening_, ray, random);
}

dvec4 Renderer::trace(const World& world, const Ray& ray, Random& random) const {
  const std::optional<Hit> hit = visible_hit(world, ray, random);
  if (shot_.quantity == Quantity::albedo) return {hit ? hit->base_color() : dvec3(0), 1};
  if (shot_.quantity == Quantity::normal) return {hit ? hit->shading_normal() : dvec3(0), 1};
  if (!hit && shot_.transparent) return dvec4(0);
  return {path_radiance(world, ray, hit, random), 1};
}

}  // namespace cutrace::reference
