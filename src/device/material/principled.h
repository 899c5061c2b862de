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

  [[nodiscard]] CUTRACE_FN bool transmits() const { return glass_weight > 0; }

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
    return sample_direction(wo, u, choice).weighed_by(*this, wo);
  }

  struct Direction {
    vec3 wi;
    uint32_t valid;
    uint32_t mirrors;  ///< Whether it came from a mirror lobe.

    template <class Bsdf>
    [[nodiscard]] CUTRACE_FN BsdfSample weighed_by(const Bsdf& bsdf, const vec3& wo) const {
      const BsdfSample scattering = make_bsdf_sample(wi, bsdf.eval(wo, wi, mirrors != 0), valid != 0);
      return {wi, scattering.weight, mirrors != 0 ? 0 : scattering.pdf};
    }
  };

  [[nodiscard]] CUTRACE_FN Direction sample_direction(const vec3& wo, const vec2& u, float choice) const {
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
    const bool mirrors = !by_diffuse && ggx.alpha_x <= min_alpha;
    return {frame.to_world(local), static_cast<uint32_t>(valid), static_cast<uint32_t>(mirrors)};
  }

  /// Scales the probabilities so that with `others`, scaled alike, they add up to 1. Returns the factor.
  /// Adding the default, a negative zero, compiles to nothing.
  CUTRACE_FN float normalize_pmfs(float others = -0.0F) {
    const float scale = 1 / max(diffuse_pmf + gloss_pmf + glass_pmf + coat_pmf + others, tiny);
    diffuse_pmf *= scale;
    gloss_pmf *= scale;
    glass_pmf *= scale;
    coat_pmf *= scale;
    return scale;
  }
};

template <class T>
CUTRACE_FN T look_up_albedo(const AlbedoTable<T>& table, float roughness, float cosine) {
  const GridPosition row = grid_position(albedo_table_side, saturate(roughness));
  const GridPosition column = grid_position(albedo_table_side, safe_sqrt(cosine));
  const T* low = &table[row.index * albedo_table_side + column.index];
  const T* high = low + albedo_table_side;
  return lerp(lerp(low[0], low[1], column.fraction), lerp(high[0], high[1], column.fraction), row.fraction);
}

/// Corrects a tabled albedo for anisotropy. Stretched facets can lose less, but only toward grazing angles.
CUTRACE_FN float stretched_albedo(float albedo, const PrincipledValues& values, const vec3& wo) {
  return lerp(albedo, 1.0F, values.anisotropy * (1 - wo.z));
}

/// How the light toward one viewer is divided among the coat and the three kinds of base.
struct PrincipledLayers {
  vec2 albedo;  ///< The facets of the base reflect x f0 + y f90.
  float kept;   ///< The fraction that white facets reflect at the first scattering.
  float coat_albedo;
  float metal;
  float opaque;
  float glass;

  /// Energy lost to multiple scattering is put back, as in Turquin 2019, "Practical multiple scattering compensation".
  [[nodiscard]] CUTRACE_FN vec3 metal_weight(const vec3& f0) const { return (vec3(1) + f0 * (1 / kept - 1)) * metal; }
};

CUTRACE_FN PrincipledLayers make_layers(const Tables& tables, const PrincipledValues& values, const vec3& wo) {
  const vec2 albedo = look_up_albedo(tables.ggx_albedo, values.roughness, wo.z);
  float coat_albedo = 0;
  if (values.clearcoat > 0) {
    const vec2 terms = look_up_albedo(tables.ggx_albedo, values.clearcoat_roughness, dot(wo, values.coat_normal));
    coat_albedo = values.clearcoat * (Principled::coat_reflectance * terms.x + terms.y);
  }
  const float dielectric = (1 - coat_albedo) * (1 - values.metallic);
  return {albedo,
          stretched_albedo(albedo.x + albedo.y, values, wo),
          coat_albedo,
          (1 - coat_albedo) * values.metallic,
          dielectric * (1 - values.transmission),
          dielectric * values.transmission};
}

/// What the dielectric reflects head-on, before `specular` scales it.
CUTRACE_FN vec3 dielectric_f0(const PrincipledValues& values) {
  return glm::min(values.specular_color * square((values.eta - 1) / (values.eta + 1)), vec3(1));
}

/// The weights of the lobes under the coat. The gloss goes from `f0` head-on to `f90`.
struct PrincipledWeights {
  float diffuse;
  vec3 f0;
  vec3 f90;
  float glass;
};

CUTRACE_FN PrincipledWeights make_weights(const PrincipledValues& values, const PrincipledLayers& layers) {
  const vec3 facing = dielectric_f0(values) * values.specular;
  const vec3 metal = layers.metal_weight(values.color);
  return {layers.opaque * saturate(1 - max_component(facing) * layers.albedo.x - values.specular * layers.albedo.y),
          values.color * metal + facing * layers.opaque, metal + values.specular * layers.opaque, layers.glass};
}

/// The probabilities of the result have yet to be normalised.
CUTRACE_FN Principled make_lobes(const PrincipledValues& values, const PrincipledLayers& layers,
                                 const PrincipledWeights& weights) {
  Ggx ggx = make_isotropic_ggx(values.roughness);
  ggx.alpha_x += (1 - ggx.alpha_x) * square(values.anisotropy);
  const vec3 diffuse = values.color * weights.diffuse;
  const bool thin = values.thin || std::fabs(values.eta - 1) < 1e-3F;
  return {{diffuse},
          {ggx, weights.f0, weights.f90},
          {ggx, values.color, values.eta, values.specular, static_cast<uint32_t>(thin)},
          weights.glass,
          make_isotropic_ggx(values.clearcoat_roughness),
          values.clearcoat,
          values.diffuse_normal,
          values.coat_normal,
          max_component(diffuse),
          max_component(weights.f0 * layers.albedo.x + weights.f90 * layers.albedo.y),
          weights.glass * max(max_component(values.color), 0.1F),
          layers.coat_albedo};
}

/// Weighs the lobes for a viewer in the direction `wo`.
CUTRACE_FN Principled make_principled(const Tables& tables, const PrincipledValues& values, const vec3& wo) {
  const PrincipledLayers layers = make_layers(tables, values, wo);
  Principled bsdf = make_lobes(values, layers, make_weights(values, layers));
  bsdf.normalize_pmfs();
  return bsdf;
}

}  // namespace cutrace::device
