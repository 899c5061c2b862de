// Weighted expectation maximisation. Diffuse sampling is one more component of the mixture, which only has a weight.
#include "host/render/learn/lobe_fit.h"

#include <numeric>

#include "device/guide/guide.h"

namespace cutrace {
namespace {

using device::guide_lobes;
using device::GuideCell;
using Lobes = GuideCell::Lobes;

constexpr int iterations = 6;
/// The BSDF keeps at least the rest, for the light that the pilot has missed.
constexpr float max_guided = 0.8F;

/// Sums over the samples, each weighed by how far a lobe accounts for it.
struct LobeSums {
  Lobes weight{};
  Lobes squared_weight{};
  Lobes spread{};  // 1 - cos of the angle to the axis, times the squared distance to the target.
  Lobes nearness{};
  Lobes hit_nearness{};
  std::array<Lobes, 3> axis{};
  // The normal equations of a Gauss-Newton step for the target, which lessens those angles.
  std::array<Lobes, 3> gradient{};
  std::array<Lobes, 6> curvature{};
};

void add_sample(const GuideCell& cell, float diffuse_weight, const RadianceSample& sample, LobeSums& sums) {
  std::array<Lobes, 3> axes;
  Lobes nearness;
  Lobes pdfs;
  CUTRACE_VECTORIZE
  for (int i = 0; i < guide_lobes; ++i) {
    const glm::vec3 offset = device::lobe_target(cell, i) - sample.position;
    const device::GuideLobe lobe = device::make_guide_lobe(offset, cell.sharpness[i]);
    axes[0][i] = lobe.axis.x, axes[1][i] = lobe.axis.y, axes[2][i] = lobe.axis.z;
    nearness[i] = 1 / device::max(glm::dot(offset, lobe.axis), 1e-15F);
    pdfs[i] = cell.weight[i] * lobe.pdf(sample.direction);
  }
  const float diffuse = diffuse_weight * sample.diffuse_pdf + 1e-6F;
  const float scale = sample.weight / std::accumulate(pdfs.begin(), pdfs.end(), diffuse);
  CUTRACE_VECTORIZE
  for (int i = 0; i < guide_lobes; ++i) {
    const float weight = pdfs[i] > 1e-9F ? pdfs[i] * scale : 0;
    const glm::vec3 axis(axes[0][i], axes[1][i], axes[2][i]);
    const glm::vec3 chord = sample.direction - axis;
    const float drop = 0.5F * glm::dot(chord, chord);
    const float near = weight * nearness[i];
    const float stiff = near * nearness[i];
    sums.weight[i] += weight;
    sums.squared_weight[i] += weight * weight;
    sums.spread[i] += weight * drop / (nearness[i] * nearness[i]);
    sums.nearness[i] += near;
    sums.hit_nearness[i] += weight * sample.nearness;
    for (int k = 0; k < 3; ++k) {
      sums.axis[k][i] += weight * axis[k];
      sums.gradient[k][i] += near * (chord[k] + axis[k] * drop);
      sums.curvature[k][i] += stiff * (1 - axis[k] * axis[k]);
      sums.curvature[3 + k][i] -= stiff * axis[k] * axis[(k + 1) % 3];
    }
  }
}

/// Moves a lobe's target to where its rays converge. Where they hardly do, it lies as far as what they met.
glm::vec3 target_step(const LobeSums& sums, int i, double count, double least_distance) {
  const auto vector = [&](const std::array<Lobes, 3>& parts) {
    return glm::dvec3(parts[0][i], parts[1][i], parts[2][i]);
  };
  const auto part = [&](int k) { return double{sums.curvature[k][i]}; };
  const double weight = sums.weight[i];
  const double distance = weight / sums.nearness[i];
  const glm::dvec3 axis = vector(sums.axis) / std::max(glm::length(vector(sums.axis)), 1e-30);
  const double angular_variance = sums.spread[i] / weight / (distance * distance);
  const double prior = weight / (distance * distance) * (10 * angular_variance / std::min(count, 20.0) + 1e-4);
  const glm::dmat3 curvature(part(0), part(3), part(5), part(3), part(1), part(4), part(5), part(4), part(2));
  const double farther = std::min(weight / sums.hit_nearness[i] - distance, 4 * distance);
  glm::dvec3 step = glm::inverse(curvature + glm::outerProduct(axis, axis) * prior) *
                    (vector(sums.gradient) + axis * (prior * farther));
  const double along = glm::dot(step, axis);
  step +=
      axis * (std::max(std::min(along, 4 * distance), std::max(-0.5 * distance, least_distance - distance)) - along);
  return std::isfinite(step.x + step.y + step.z) ? step : glm::dvec3(0);
}

void update_lobe(const LobeSums& sums, int i, float total, float least_distance, GuideCell& cell) {
  if (!(sums.weight[i] > 1e-4F * total)) {
    cell.weight[i] = 0;
    return;
  }
  // A lobe that rests on few samples is made wider and lighter, or it would fit only those.
  const float count = sums.weight[i] * sums.weight[i] / sums.squared_weight[i];
  const float distance = sums.weight[i] / sums.nearness[i];
  const float spread = sums.spread[i] / sums.weight[i] * (1 + 2 / count);
  cell.sharpness[i] = 1 / (spread + 0.05F * distance * distance / (count * count));
  cell.weight[i] = sums.weight[i] / total * count / (count + 0.5F);
  const glm::vec3 step = target_step(sums, i, count, least_distance);
  for (int k = 0; k < 3; ++k) cell.target[k][i] += step[k];
}

/// Aims the lobes at what some of the samples met, which are picked by their weights.
GuideCell first_guess(std::span<const RadianceSample> samples, float total, float least_distance) {
  GuideCell cell{};
  auto sample = samples.begin();
  float passed = sample->weight;
  for (int i = 0; i < guide_lobes; ++i) {
    while (passed < total * (static_cast<float>(i) + 0.5F) / guide_lobes && sample + 1 != samples.end())
      passed += (++sample)->weight;
    const float distance = std::max(1 / sample->nearness, least_distance);
    for (int k = 0; k < 3; ++k) cell.target[k][i] = sample->position[k] + sample->direction[k] * distance;
    cell.sharpness[i] = (i % 2 == 0 ? 10.0F : 40.0F) / (distance * distance);
    cell.weight[i] = 0.7F / guide_lobes;
  }
  return cell;
}

}  // namespace

GuideCell fit_lobes(std::span<const RadianceSample> samples, float least_distance) {
  if (samples.empty()) return {};
  float total = 0;
  for (const RadianceSample& sample : samples) total += sample.weight;
  GuideCell cell = first_guess(samples, total, least_distance);
  for (int iteration = 0; iteration < iterations; ++iteration) {
    LobeSums sums;
    const float diffuse_weight = 1 - std::accumulate(cell.weight.begin(), cell.weight.end(), 0.0F);
    for (const RadianceSample& sample : samples) add_sample(cell, diffuse_weight, sample, sums);
    for (int i = 0; i < guide_lobes; ++i) update_lobe(sums, i, total, least_distance, cell);
  }
  for (float& weight : cell.weight) weight *= max_guided;
  return cell;
}

}  // namespace cutrace
