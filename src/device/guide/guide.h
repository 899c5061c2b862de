// Path guiding: a path takes its next direction from a learned mixture of lobes, or from its BSDF, and one-sample MIS
// weighs the two. Each lobe aims at a point, after Ruppert et al. 2020, "Robust fitting of parallax-aware mixtures for
// path guiding". Roulette follows the expected contribution, after Vorba and Krivanek 2016.
#pragma once

#include "device/path/integrator.h"

namespace cutrace::device {

/// The grid's layer for a normal, which is zero in a medium.
CUTRACE_FN int guide_layer(const vec3& normal) {
  const vec3 size = absolute(normal);
  const float largest = max_component(size);
  const int along_y = normal.y < 0 ? 3 : 2;
  const int along_z = normal.z < 0 ? 5 : 4;
  const int layer = size.x == largest ? (normal.x < 0 ? 1 : 0) : (size.y == largest ? along_y : along_z);
  return largest > 0 ? layer : 6;
}

/// A point outside the grid is in the nearest voxel.
CUTRACE_FN glm::ivec3 guide_voxel(const Guide& guide, const vec3& position) {
  const vec3 at = (position - guide.corner) * guide.scale;
  const auto within = [](float x, int size) { return static_cast<int>(min(max(x, 0), static_cast<float>(size - 1))); };
  return {within(at.x, guide.size.x), within(at.y, guide.size.y), within(at.z, guide.size.z)};
}

CUTRACE_FN uint32_t guide_index(const Guide& guide, int layer, const glm::ivec3& voxel) {
  return ((layer * guide.size.z + voxel.z) * guide.size.y + voxel.y) * guide.size.x + voxel.x;
}

CUTRACE_FN uint32_t find_guide_cell(const Guide& guide, const Surface& surface) {
  return guide.grid[guide_index(guide, guide_layer(surface.normal), guide_voxel(guide, surface.origin))];
}

/// A von Mises-Fisher lobe. It is normalised as if 1 - cos had no end at 2, and loses the samples that lie past there.
struct GuideLobe {
  vec3 axis;
  float concentration;

  [[nodiscard]] CUTRACE_FN float pdf(const vec3& direction) const {
    const vec3 chord = direction - axis;
    return concentration * (0.5F / pi) * exponential(-0.5F * concentration * dot(chord, chord));
  }

  /// Returns zero for a lost sample.
  [[nodiscard]] CUTRACE_FN vec3 sample(const vec2& u) const {
    const float drop = -logarithm(1 - u.x) / concentration;
    const vec3 local(sincos(u.y) * safe_sqrt(drop * (2 - drop)), 1 - drop);
    return select(drop < 2, make_frame(axis).to_world(local), vec3(0));
  }
};

/// A lobe as a point sees it, from which its target is `offset` away.
CUTRACE_FN GuideLobe make_guide_lobe(vec3 offset, float sharpness) {
  offset.x += 1e-15F;  // This gives the target itself a direction.
  const float distance2 = dot(offset, offset);
  return {offset * inverse_sqrt(distance2), min(max(sharpness * distance2, 2), 3e4F)};
}

CUTRACE_FN vec3 lobe_target(const GuideCell& cell, int i) {
  return {cell.target[0][i], cell.target[1][i], cell.target[2][i]};
}

/// The pdfs of two directions under the cell's lobes, times the probability of sampling any of them.
CUTRACE_FN vec2 guide_pdfs(const GuideCell& cell, const vec3& position, const vec3& first, const vec3& second) {
  float first_pdf = 0;
  float second_pdf = 0;
  CUTRACE_UNROLL
  for (int i = 0; i < guide_lobes; ++i) {
    const GuideLobe lobe = make_guide_lobe(lobe_target(cell, i) - position, cell.sharpness[i]);
    first_pdf += cell.weight[i] * lobe.pdf(first);
    second_pdf += cell.weight[i] * lobe.pdf(second);
  }
  return {first_pdf, second_pdf};
}

struct GuideSample {
  vec3 direction;     ///< It has a meaning only if `u.x` was under `probability`.
  float probability;  ///< The sum of the lobes' weights.
};

/// One number picks the lobe and then a direction in it, so the two are stratified together.
CUTRACE_FN GuideSample sample_guide(const GuideCell& cell, const vec3& position, const vec2& u) {
  float total = 0;
  vec3 target(0);
  float sharpness = 0;
  float start = 0;
  float weight = 1;
  CUTRACE_UNROLL
  for (int i = 0; i < guide_lobes; ++i) {
    const bool reached = total <= u.x;
    target = select(reached, lobe_target(cell, i), target);
    sharpness = reached ? cell.sharpness[i] : sharpness;
    start = reached ? total : start;
    weight = reached ? cell.weight[i] : weight;
    total += cell.weight[i];
  }
  return {make_guide_lobe(target - position, sharpness).sample({min((u.x - start) / weight, below_one), u.y}), total};
}

/// The floor bounds the harm where the pilot has missed rare light.
CUTRACE_FN float survival_in(const GuideCell& cell, float throughput) {
  return min(max(throughput * cell.survival, 0.1F), 1);
}

/// The lobes are learned for diffuse scattering, so a BSDF is guided only as far as it is diffuse.
CUTRACE_FN float guided_share(const Diffuse& /*bsdf*/) { return 1; }
CUTRACE_FN float guided_share(const Phase& phase) { return 1 - square(phase.g); }
CUTRACE_FN float guided_share(const Principled& bsdf) { return bsdf.diffuse_pmf; }
CUTRACE_FN float guided_share(const Extended& bsdf) { return bsdf.base.diffuse_pmf; }

constexpr bool may_be_guided(BsdfType type) {
  return type == BsdfType::diffuse || type == BsdfType::principled || type == BsdfType::medium;
}

/// In a medium that hides all lights, the way out matters and not the next direction.
CUTRACE_FN bool is_guided(const SceneView& scene, BsdfType type) {
  return may_be_guided(type) && (type != BsdfType::medium || scene.volumes.lit);
}

template <class Bsdf>
concept Guided = requires(const Bsdf& bsdf) { guided_share(bsdf); };

/// Does what `shade` does, with the mixture of the cell and the BSDF in place of the BSDF's own sampling.
template <Guided Bsdf>
CUTRACE_FN ShadingResult shade_guided(const Shading<Bsdf>& shading, const PathState& path, const DirectLight& direct,
                                      BounceSamples samples, const GuideCell& cell, const vec3& position) {
  // The weights of a long walk through a medium would multiply up.
  const float share = std::is_same_v<Bsdf, Phase> && path.bounces > 1 ? 0 : guided_share(shading.bsdf);
  const float u = samples.direction.x;
  const GuideSample guided = sample_guide(cell, position, {u / max(share, tiny), samples.direction.y});
  const float bsdf_pmf = 1 - share * guided.probability;
  const bool by_guide = u < share * guided.probability;
  samples.direction.x = min(max(1 - (1 - u) / bsdf_pmf, 0), below_one);
  ShadingResult shaded = shade(shading, path, direct, samples);

  const BsdfSample own = shaded.next;
  const vec3 wi = select(by_guide, guided.direction, own.wi);
  const BsdfEval toward = shading.bsdf.eval(local_viewer(shading.frame, path), shading.frame.to_local(wi));
  const vec2 pdfs = guide_pdfs(cell, position, wi, direct.sample.direction) * share;
  const float pdf = bsdf_pmf * (by_guide ? toward.pdf : own.pdf) + pdfs.x;
  const bool specular = !by_guide && own.pdf == 0;
  const vec3 value = select(by_guide, toward.value * static_cast<float>(dot(wi, wi) > 0), own.weight * own.pdf);
  shaded.next = {wi, select(specular, own.weight * (1 / bsdf_pmf), value * (1 / max(pdf, tiny))), specular ? 0 : pdf};
  shaded.to_light.pdf = bsdf_pmf * shaded.to_light.pdf + pdfs.y;
  shaded.survival = path.bounces > 0 ? survival_in(cell, max_component(path.throughput)) : 1;
  return shaded;
}

}  // namespace cutrace::device
