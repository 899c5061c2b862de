// After Grittmann et al. 2022, "Efficiency-aware multiple importance sampling for bidirectional rendering algorithms":
// the paths of one pilot tell what the variance would be with any number of light paths.
#include "host/render/learn/caustic_training.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace cutrace {
namespace {

using Splats = std::vector<device::TrainingSplat>;

/// A light path's ray costs about as much as this many of the camera's bounces among large meshes, since it is traced
/// alone.
constexpr double light_ray_cost = 1.2;

std::vector<float> cdf_of(const std::vector<double>& weights) {
  std::vector<double> sums(weights.size() + 1);
  std::partial_sum(weights.begin(), weights.end(), sums.begin() + 1);
  std::vector<float> cdf(sums.size());
  std::ranges::transform(sums, cdf.begin(), [&](double sum) { return static_cast<float>(sum / sums.back()); });
  return cdf;
}

/// Large casters take more light, but less of it for their area is seen.
std::vector<float> first_caster_cdf(Device& device, const device::Span<device::Caster>& on_device) {
  std::vector<device::Caster> casters(on_device.size);
  device.download(casters.data(), on_device.data, std::span(casters).size_bytes());
  std::vector<double> weights(casters.size());
  std::ranges::transform(casters, weights.begin(), [](const device::Caster& caster) { return std::sqrt(caster.area); });
  return cdf_of(weights);
}

/// What the path adds to the second moment of the picture, with so many light paths for each sample.
double second_moment(const device::TrainingSplat& splat, double light_paths) {
  return splat.light > 0 ? double{splat.light} * splat.light / (light_paths + splat.camera_ratio) : 0;
}

/// What the caustics add to the relative variance of a pixel's sample.
double caustic_variance(const Splats& splats, const PilotSummary& camera, double pixels, double light_paths) {
  double sum = 0;
  for (const device::TrainingSplat& splat : splats) sum += second_moment(splat, light_paths);
  return sum /
         (static_cast<double>(splats.size()) * pixels * std::pow(std::hypot(camera.brightness, dark_radiance), 2));
}

/// The number of light paths for each sample that makes the product of variance and cost least.
std::uint32_t best_count(const Pilot& pilot, const Splats& splats, const PilotSummary& camera, bool needed) {
  const auto pixels = static_cast<double>(pilot.pixels());
  double rays = 0;
  for (const device::TrainingSplat& splat : splats) rays += 1 + splat.rays;
  const double path_cost = light_ray_cost / pilot.bounce_cost() * rays / static_cast<double>(splats.size());
  // Stratification takes away much of the variance that the pilot has measured.
  const double other_variance = 0.3 * camera.variance + 0.02;
  const auto inefficiency = [&](double count) {
    return (other_variance + caustic_variance(splats, camera, pixels, count)) *
           (camera.bounces + 1 + path_cost * count / pixels);
  };
  double best = 0;
  // With any light paths the camera's paths need MIS weights, so a small gain is none.
  double least = needed ? INFINITY : inefficiency(0) / 1.3;
  for (int halvings = 0; halvings <= 7; ++halvings) {
    const double count = std::ceil(std::ldexp(pixels, -halvings));
    if (const double own = inefficiency(count); own < least) least = own, best = count;
  }
  return static_cast<std::uint32_t>(best);
}

/// Each caster should start paths in proportion to the root of its second moment. It keeps some for what was missed.
std::vector<float> better_caster_cdf(const Splats& splats, const LearnedCaustics& caustics) {
  const std::vector<float>& cdf = caustics.caster_cdf;
  std::vector<double> weights(cdf.size() - 1);
  for (const device::TrainingSplat& splat : splats) {
    if (splat.light > 0) weights[splat.caster] += second_moment(splat, caustics.light_paths);
  }
  for (std::size_t i = 0; i < weights.size(); ++i) weights[i] = std::sqrt(weights[i] * (cdf[i + 1] - cdf[i]));
  const double total = std::accumulate(weights.begin(), weights.end(), 1e-300);
  for (std::size_t i = 0; i < weights.size(); ++i) weights[i] = weights[i] / total + 0.3 * (cdf[i + 1] - cdf[i]);
  return cdf_of(weights);
}

/// A usual splat is a million steps, which leaves room for millions of millions in a pixel.
float splat_scale(const Splats& splats, std::uint32_t light_paths) {
  double sum = 0;
  double count = 0;
  for (const device::TrainingSplat& splat : splats) sum += splat.light, count += splat.light > 0 ? 1 : 0;
  return static_cast<float>(std::clamp(0x1p20 * (count > 0 ? light_paths * count / sum : 1), 1e-30, 1e30));
}

}  // namespace

bool has_point_caustics(const SceneView& scene) {
  const device::Lighting& lighting = scene.lighting;
  const bool point_sun = (lighting.kinds & device::light_kind::sun) != 0 && lighting.sun_count == 0;
  return scene.caustics.casters.size > 0 && ((lighting.kinds & device::light_kind::point) != 0 || point_sun);
}

LearnedCaustics train_caustics(Pilot& pilot, const PilotSummary& camera) {
  DeviceScene& scene = pilot.scene();
  const SceneView view = scene.view();
  if (view.caustics.casters.size == 0 || view.lighting.lights.size == 0) return {};
  LearnedCaustics caustics{1, first_caster_cdf(scene.device(), view.caustics.casters)};
  const auto paths = static_cast<std::uint32_t>(std::clamp<std::size_t>(pilot.all_pixels() / 32, 512, 1 << 15));
  Splats splats;
  for (const std::uint32_t count : {paths, 4 * paths}) {
    scene.set_caustics({1, caustics.caster_cdf});
    splats = pilot.trace_light_paths(count);
    caustics.light_paths = best_count(pilot, splats, camera, has_point_caustics(view));
    if (caustics.light_paths == 0) return {};
    caustics.caster_cdf = better_caster_cdf(splats, caustics);
  }
  caustics.splat_scale = splat_scale(splats, caustics.light_paths);
  // The camera never finds the caustics of a point, so a guide could not help it there.
  std::erase_if(splats, [](const device::TrainingSplat& splat) { return splat.light > 0 && splat.camera_ratio == 0; });
  caustics.camera_variance =
      splats.empty() ? 0 : caustic_variance(splats, camera, static_cast<double>(pilot.pixels()), 0);
  return caustics;
}

}  // namespace cutrace
