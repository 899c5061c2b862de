// glTF's metallic-roughness model as four lobes. Each layer passes on what it does not reflect, so no energy is made.
// docs/materials.md has the formulas.
#pragma once

#include "cutrace/records/shading.h"
#include "device/material/diffuse.h"
#include "device/material/metal.h"
#include "device/material/rough_glass.h"

namespace cutrace::device {

/// The material's parameters at one point, with its textures applied.
struct PrincipledValues {
  vec3 color{0.5F};
  float metallic = 0;
  float roughness = 0.5F;
  float anisotropy = 0;
  float eta = 1.5F;  ///< The far side's index of refraction over the viewer's.
  float specular = 1;
  vec3 specular_color{1};
  float transmission = 0;
  bool thin = false;
  float clearcoat = 0;
  float clearcoat_roughness = 0;
  vec3 diffuse_normal{0, 0, 1};
  vec3 coat_normal{0, 0, 1};
};

struct Principled {
  Diffuse diffuse;
  Metal gloss;  ///< The reflection of the metal and of the opaque dielectric together.
  RoughGlass glass;
  float glass_weight;
  Ggx coat;
  float coat_weight;
  vec3 diffuse_normal;
  vec3 coat_normal;
  // These are the probabilities of sampling each lobe.
  float diffuse_pmf;
  float gloss_pmf;
  float glass_pmf;
  float coat_pmf;

  static constexpr float coat_reflectance = 0.04F;

  /// Sums either the mirror lobes, whose alpha is `min_alpha`, or the others. Lights would make fireflies in mirrors.
  [[nodiscard]] CUTRACE_FN BsdfEval eval(const vec3& wo, const vec3& wi, bool mirrors = false) const {
    BsdfEval sum{vec3(0), 0};
    const auto add = [&](const BsdfEval& lobe, float weight, float pmf, float alpha) {
      const bool counts = (alpha <= min_alpha) == mirrors;
      sum.value += lobe.value * (counts ? weight : 0);
      sum.pdf += lobe.pdf * (counts ? pmf : 0);
    };
    add(diffuse.eval(wo, {0, 0, dot(wi, diffuse_normal)}), 1, diffuse_pmf, 1);
    add(gloss.eval(wo, wi), 1, gloss_pmf, gloss.ggx.alpha_x);
    if (glass_pmf > 0) add(glass.eval(wo, wi), glass_weight, glass_pmf, gloss.ggx.alpha_x);
    if (coat_pmf > 0) {
      const Frame frame = make_frame(coat_normal);
      const Metal layer{coat, vec3(coat_reflectance), vec3(1)};
      add(layer.eval(frame.to_local(wo), frame.to_local(wi)), coat_weight, coat_pmf, coat.alpha_x);
    }
    return sum;
  }

  [[nodiscard]] CUTRACE_FN BsdfSample sample(const vec3& wo, const vec2& u, float choice) const {
    const float past_glass = choice - glass_pmf;
    const bool by_glass = past_glass < 0;
    const bool by_coat = !by_glass && past_glass < coat_pmf;
    const bool by_diffuse = past_glass >= coat_pmf + gloss_pmf;
    const Frame frame = make_frame(select(by_diffuse, diffuse_normal, select(by_coat, coat_normal, {0, 0, 1})));
    const vec3 view = frame.to_local(wo);
    const Ggx ggx{by_coat ? coat.alpha_x : gloss.ggx.alpha_x, by_coat ? coat.alpha_y : gloss.ggx.alpha_y};
    const vec3 wm = ggx.sample_visible(view, u);
    vec3 local = select(by_diffuse, sample_cosine(u), reflect(view, wm));
    bool valid = local.z > 0;
    if (by_glass) {
      const RoughGlass::Direction turn = glass.sample_direction(wm, view, choice / glass_pmf);
      local = turn.wi;
      valid = turn.valid != 0;
    }
    const vec3 wi = frame.to_world(local);
    const bool mirrors = !by_diffuse && ggx.alpha_x <= min_alpha;
    const BsdfSample scattering = make_bsdf_sample(wi, eval(wo, wi, mirrors), valid);
    return {wi, scattering.weight, mirrors ? 0 : scattering.pdf};
  }
};

/// Looks up the x and y for which GGX reflects x f0 + y f90.
CUTRACE_FN vec2 ggx_albedo(const Tables& tables, float roughness, float cosine) {
  const GridPosition row = grid_position(albedo_table_side, saturate(roughness));
  const GridPosition column = grid_position(albedo_table_side, safe_sqrt(cosine));
  const vec2* low = &tables.ggx_albedo[row.index * albedo_table_side + column.index];
  const vec2* high = low + albedo_table_side;
  return lerp(lerp(low[0], low[1], column.fraction), lerp(high[0], high[1], column.fraction), row.fraction);
}

/// Weighs the lobes for a viewer in the direction `wo`.
CUTRACE_FN Principled make_principled(const Tables& tables, const PrincipledValues& values, const vec3& wo) {
  Ggx ggx = make_isotropic_ggx(values.roughness);
  ggx.alpha_x += (1 - ggx.alpha_x) * square(values.anisotropy);

  const vec2 albedo = ggx_albedo(tables, values.roughness, wo.z);
  float coat_albedo = 0;
  if (values.clearcoat > 0) {
    const vec2 terms = ggx_albedo(tables, values.clearcoat_roughness, dot(wo, values.coat_normal));
    coat_albedo = values.clearcoat * (Principled::coat_reflectance * terms.x + terms.y);
  }
  const float metal = (1 - coat_albedo) * values.metallic;
  const float dielectric = (1 - coat_albedo) * (1 - values.metallic);
  const float opaque = dielectric * (1 - values.transmission);

  const vec3 facing =
      glm::min(values.specular_color * square((values.eta - 1) / (values.eta + 1)), vec3(1)) * values.specular;
  const vec3 diffuse =
      values.color * (opaque * saturate(1 - max_component(facing) * albedo.x - values.specular * albedo.y));
  // Stretched facets can lose less than the table says, but only toward grazing angles.
  const float kept = lerp(albedo.x + albedo.y, 1.0F, values.anisotropy * (1 - wo.z));
  // Energy lost to multiple scattering is put back, as in Turquin 2019, "Practical multiple scattering compensation".
  const vec3 regained = (vec3(1) + values.color * (1 / kept - 1)) * metal;
  const Metal gloss{ggx, values.color * regained + facing * opaque, regained + values.specular * opaque};
  const float glass = dielectric * values.transmission;

  const float gloss_importance = max_component(gloss.color * albedo.x + gloss.grazing_color * albedo.y);
  const float glass_importance = glass * max(max_component(values.color), 0.1F);
  const float scale = 1 / max(max_component(diffuse) + gloss_importance + glass_importance + coat_albedo, tiny);
  const bool thin = values.thin || std::fabs(values.eta - 1) < 1e-3F;
  return {{diffuse},
          gloss,
          {ggx, values.color, values.eta, values.specular, static_cast<uint32_t>(thin)},
          glass,
          make_isotropic_ggx(values.clearcoat_roughness),
          values.clearcoat,
          values.diffuse_normal,
          values.coat_normal,
          max_component(diffuse) * scale,
          gloss_importance * scale,
          glass_importance * scale,
          coat_albedo * scale};
}

}  // namespace cutrace::device
