#include "reference/renderer.h"

#include "reference/camera.h"
#include "reference/hit.h"
#include "reference/lookup.h"
#include "reference/surface.h"
#include "reference/volumes.h"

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

LightSample from_bulb(const World& world, const dvec3& point, const Bulb& bulb, Random& random) {
  const double range = distance(bulb.position, point);
  const dvec3 axis = (bulb.position - point) / range;
  if (bulb.radius == 0) return {world.intensity_toward(bulb, -axis) / squared(range), axis, range, true};
  const bool outside = range > bulb.radius;
  const double depth = outside ? 1 - std::sqrt(1 - squared(bulb.radius / range)) : 2;
  const dvec3 direction = random.in_cone(axis, depth);
  const double miss = range * length(cross(axis, direction));
  const double half_chord = std::sqrt(std::max(squared(bulb.radius) - squared(miss), 0.0));
  return {bulb_radiance(world, bulb, -direction) * (2 * pi * depth), direction,
          range * dot(axis, direction) + (outside ? -half_chord : half_chord)};
}

LightSample from_sun(const SunDisk& sun, Random& random) {
  const double depth = 1 - std::cos(sun.half_angle);
  return {depth > 0 ? sun_radiance(sun) * (2 * pi * depth) : sun.irradiance, random.in_cone(sun.direction, depth),
          std::numeric_limits<double>::infinity(), depth == 0};
}

/// What is left of a light at the start of a shadow ray. Each pane is a bounce, and only a light with no size needs
/// the ray to pass one, since paths find any other.
dvec3 shadow_transmittance(const World& world, Ray ray, const LightSample& sample, int bounces_left, Random& random) {
  dvec3 left(1);
  for (double range = sample.range * (1 - 1e-7);;) {
    std::optional<Hit> hit = nearest_hit(world, ray, random, range);
    left *= medium_at(world, ray.origin).transmittance(hit ? hit->distance : range);
    if (!hit) return left;
    if (is_interface(*hit)) {
      if (!sample.from_point || !hit->material->thin || bounces_left-- == 0) return dvec3(0);
      left *= Surface(*hit).straight_through();
    }
    ray.origin = point_behind(*hit);
    range -= hit->distance;
  }
}

/// Sums `received(sample)` over one sample of each bulb and each sun.
template <class Received>
dvec3 from_small_lights(const World& world, const dvec3& point, Random& random, const Received& received) {
  dvec3 sum(0);
  for (const Bulb& bulb : world.bulbs) sum += received(from_bulb(world, point, bulb, random));
  for (const SunDisk& sun : world.suns) sum += received(from_sun(sun, random));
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

/// Keeps one channel of the throughput, and returns one of that channel's wavelengths.
double choose_wavelength(dvec3& throughput, Random& random) {
  const int channel = static_cast<int>(3 * random.uniform());
  throughput *= dmat3(3)[channel];
  return dvec3(610, 545, 460)[channel] + 60 * (random.uniform() + random.uniform() - 1);
}

class Path {
 public:
  Path(const World& world, const Ray& ray, Random& random) : world_(world), ray_(ray), random_(random) {}

  /// Returns the radiance and the alpha.
  dvec4 trace(bool transparent) {
    while (throughput_ != dvec3(0)) {
      std::optional<Hit> hit = bounces_ == 0 ? visible_hit(world_, ray_, random_) : nearest_hit(world_, ray_, random_);
      if (scatter_before(hit ? hit->distance : std::numeric_limits<double>::infinity())) continue;
      if (!hit && transparent && bounces_ == 0) return {dvec3(0), 1 - dot(throughput_, dvec3(1.0 / 3))};
      if (hit && !is_interface(*hit)) {
        ray_.origin = point_behind(*hit);
        continue;
      }
      if (hit) throughput_ *= open_shape_transmittance(*hit);
      sum_ += throughput_ * emitted(world_, ray_, hit, with_small_lights_);
      if (!hit || bounces_left() == 0 || hit->material->unlit) break;
      scatter_at(*hit);
    }
    return {sum_, 1};
  }

 private:
  [[nodiscard]] int bounces_left() const { return world_.scene->film.max_bounces - bounces_; }

  /// Flies through the medium, and returns whether the path scatters in it before that distance.
  bool scatter_before(double limit) {
    const Medium medium = medium_at(world_, ray_.origin);
    for (const Hit& lamp : bounces_ > 0 ? passed_hits(world_, ray_, random_, limit) : std::vector<Hit>())
      sum_ += throughput_ * medium.transmittance(lamp.distance) * emitted(world_, ray_, lamp, with_small_lights_);
    const double rate = bounces_left() > 0 ? dot(medium.scattering, dvec3(1.0 / 3)) : 0;
    const double flight = rate > 0 ? std::min(-std::log(1 - random_.uniform()) / rate, limit) : limit;
    throughput_ *= medium.transmittance(flight) * (rate > 0 ? std::exp(rate * flight) : 1);
    if (flight == limit) return false;

    throughput_ *= medium.scattering / rate;
    ++bounces_;
    const dvec3 point = ray_.origin + flight * ray_.direction;
    sum_ += throughput_ * from_small_lights(world_, point, random_, [&](const LightSample& sample) {
              return sample.light * medium.phase(ray_.direction, sample.direction) *
                     shadow_transmittance(world_, {point, sample.direction}, sample, bounces_left(), random_);
            });
    ray_ = {point, medium.scatter(ray_.direction, random_)};
    with_small_lights_ = false;
    return true;
  }

  void scatter_at(Hit& hit) {
    if (!wavelength_ && hit.material->dispersion.at(world_.frame_time) > 0)
      wavelength_ = choose_wavelength(throughput_, random_);
    if (wavelength_) hit.wavelength = *wavelength_;
    ++bounces_;
    const Surface surface(hit);
    sum_ += throughput_ * from_small_lights(world_, hit.position, random_, [&](const LightSample& sample) {
              const dvec3 scattered = sample.light * surface.response(sample.direction, sample.from_point);
              const std::optional<dvec3> start = surface.departure(sample.direction);
              if (scattered == dvec3(0) || !start) return dvec3(0);
              const Ray shadow{*start, sample.direction - (*start - hit.position) / sample.range};
              return scattered * shadow_transmittance(world_, shadow, sample, bounces_left(), random_);
            });
    const Scattered next = surface.scatter(random_);
    const std::optional<dvec3> start = surface.departure(next.direction);
    throughput_ *= start ? next.weight : dvec3(0);
    with_small_lights_ = next.narrow;
    ray_ = {start.value_or(dvec3(0)), next.direction};
  }

  const World& world_;
  Ray ray_;
  Random& random_;
  dvec3 sum_{0};
  dvec3 throughput_{1};
  int bounces_ = 0;
  std::optional<double> wavelength_;
  bool with_small_lights_ = true;
};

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
  if (shot_.quantity == Quantity::radiance) return Path(world, ray, random).trace(shot_.transparent);
  const std::optional<Hit> hit = visible_hit(world, ray, random);
  if (!hit) return {0, 0, 0, 1};
  return {shot_.quantity == Quantity::albedo ? hit->base_color() : hit->shading_normal(), 1};
}

}  // namespace cutrace::reference
