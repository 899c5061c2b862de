// The scenes in scenes/ against the reference, and the effects that they show against formulas.
#include <algorithm>
#include <cstdlib>

#include "cutrace/load.h"
#include "pictures/picture_test.h"

namespace cutrace::pictures {
namespace {

/// Dims the pixels around lamps to the level of the rest, whose faults the lamps' noisy outlines would hide.
Weights against_glare(const Scene& scene, double time) {
  const std::unique_ptr<Device> cpu = open_cpu();
  Rig rig(*cpu, scene, time);
  rig.settings.seed = ~0ULL;
  const Picture pilot = rig.trace({0, 256});
  std::vector<double> levels(pilot.pixels.size());
  std::ranges::transform(pilot.pixels, levels.begin(), [](const glm::dvec4& pixel) { return length(dvec3(pixel)); });
  std::vector<double> sorted = levels;
  std::ranges::sort(sorted);
  const double usual = sorted[sorted.size() * 3 / 4];
  Weights weights(levels.size(), 1);
  for (int i = 0; i < std::ssize(levels); ++i) {
    for (int j = 0; j < std::ssize(levels); ++j) {
      const bool beside =
          std::abs(i % pilot.width - j % pilot.width) <= 1 && std::abs(i / pilot.width - j / pilot.width) <= 1;
      if (beside) weights[i] = std::min(weights[i], usual / levels[j]);
    }
  }
  return weights;
}

/// The same scene with each black, emissive sphere as a point light with a radius. The reference aims at those, whereas
/// it finds other emitters only by chance.
Scene with_spheres_as_lights(Scene scene, double time) {
  for (Object& object : scene.objects) {
    const auto* sphere = std::get_if<Sphere>(&object.shape);
    if (sphere == nullptr || object.material < 0) continue;
    const Material& material = scene.materials[object.material];
    const dvec3 intensity = material.emission.at(time) * pi * std::pow(sphere->radius.at(time), 2);
    if (intensity == dvec3(0) || material.color.at(time) != dvec3(0)) continue;
    object.shape = PointLight{sphere->center, intensity, sphere->radius};
  }
  return scene;
}

class Gallery : public PictureTest {
 protected:
  /// A picture that is too bright by `resolution` fails on every device, the emulated GPU too.
  void expect_at_two_times(const std::string& name, double resolution) const {
    // A bundle for another machine carries the scenes elsewhere.
    const char* const moved = std::getenv("CUTRACE_SOURCE_DIR");
    Scene scene = load_scene(std::filesystem::path(moved != nullptr ? moved : CUTRACE_SOURCE_DIR) / "scenes" / name);
    scene.film.width = 9 * scene.film.width / scene.film.height;
    scene.film.height = 9;
    for (const double share : {0.1, 0.65}) {
      const double time = share * std::max(scene.animation.duration, 1.0);
      SCOPED_TRACE(time);
      const Weights weights = against_glare(scene, time);
      const Estimate expected = by_reference(with_spheres_as_lights(scene, time), {time}, resolution, weights);
      ASSERT_GT(std::ranges::count_if(expected.mean().pixels, [](const glm::dvec4& pixel) { return pixel.g > 0; }), 10);
      expect_picture(scene, expected,
                     {.resolution = resolution / 2, .time = time, .all_indexes = false, .weights = weights});
    }
  }
};
INSTANTIATE_TEST_SUITE_P(, Gallery, testing::Values(Machine::host, Machine::gpu), machine_name);

TEST_P(Gallery, SphereRoom) { expect_at_two_times("sphere-room.json", 0.03); }
TEST_P(Gallery, RandomSpheres) { expect_at_two_times("random-spheres.json", 0.02); }
TEST_P(Gallery, Showroom) { expect_at_two_times("showroom.json", 0.03); }
TEST_P(Gallery, BrushedSphere) { expect_at_two_times("brushed-sphere.json", 0.01); }
TEST_P(Gallery, SolarSystem) { expect_at_two_times("solar-system.json", 0.02); }

TEST_P(Gallery, ABrushedSphereUnderThePaletteMatchesAQuadrature) {
  const dvec3 blue(0.3, 0.5, 0.9);
  Scene scene = empty_scene(1);
  scene.camera.height = 2.0;
  scene.environment = PaletteSky{.shift = 0.4};
  add(scene, Sphere{}, {.type = MaterialType::brushed, .color = blue});
  const auto palette = [](const dvec3& d) {
    const double f = 0.4 + std::sin(3 * d.x) + 2 * d.y;
    return max(dvec3(0.3, 0.4, 1) + dvec3(0.25, 0.5, 0) * cos(2 * pi * (f + dvec3(0.5, 0, 0))), 0.0);
  };
  const auto formula = [&](const dvec2& place, const dvec2& spare) {
    const dvec3 ray(0, 0, -1);
    if (length(place) >= 1) return palette(ray);
    const dvec3 normal(place, std::sqrt(1 - dot(place, place)));
    const dvec3 mirrored = reflect(ray, normal);
    const dvec3 side = normalize(cross(ray, normal));
    const dvec3 offset = std::cos(2 * pi * spare.x) * side + std::sin(2 * pi * spare.x) * cross(mirrored, side);
    const dvec3 direction = normalize(mirrored + 0.5 * std::sqrt(spare.y) * offset);
    return blue * palette(dot(direction, normal) < 0 ? reflect(direction, normal) : direction);
  };
  expect_formula(scene, formula, {.resolution = 0.003, .all_indexes = false});
}

/// The area that two disks share.
double overlap(double a, double b, double apart) {
  if (apart >= a + b) return 0;
  if (apart <= std::abs(a - b)) return pi * std::pow(std::min(a, b), 2);
  const auto segment = [apart](double own, double other) {
    const double half_angle = std::acos((apart * apart + own * own - other * other) / (2 * apart * own));
    return own * own * (half_angle - std::sin(2 * half_angle) / 2);
  };
  return segment(a, b) + segment(b, a);
}

TEST_P(Gallery, AnEclipseMatchesTheOverlapOfTwoDisks) {
  // At these small angles, disks on the sky are flat to a part in 10,000.
  const dvec3 sun(0, 400, 0);
  const dvec3 moon(0, 100, 0);
  const double sun_radius = 1.6;
  for (const double moon_radius : {0.65, 0.25}) {
    SCOPED_TRACE(moon_radius > 0.4 ? "total" : "annular");
    Scene scene = floor_from_above();
    add(scene, Sphere{sun, sun_radius}, glowing(dvec3(1e5)));
    add(scene, Sphere{moon, moon_radius}, matte(dvec3(0)));
    const auto formula = [&](const dvec2& place, auto) {
      const dvec3 point(place.x, 0, -place.y);
      const double sun_size = sun_radius / distance(sun, point);
      const double apart = distance(normalize(sun - point), normalize(moon - point));
      const double seen = pi * sun_size * sun_size - overlap(sun_size, moon_radius / distance(moon, point), apart);
      return dvec3(1e5 * floor_albedo / pi * seen);
    };
    // Only light sampling finds so small a sun, so the reference sits this out.
    expect_picture(scene, by_quadrature(scene.film, formula), {.resolution = 0.003});
  }
}

}  // namespace
}  // namespace cutrace::pictures
