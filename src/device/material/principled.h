// glTF's metallic-roughness model as four lobes. Each layer passes on what it does not reflect, so no energy is made.
// docs/materials.md has the formulas.
#pragma once

#include "cutrace/records/shading.h"
#include "device/material/diffuse.h"
#include "device/material/metal.h"
#include "device/material/rough_glass.h"

namespace cutrace::device {

/// The material's values at one point.
struct PrincipledValues {
  vec3 color{0.5F};
  float metallic = 0;
  float roughness = 0.5F;
  float anisotropy = 0;
  float eta = 1.5F;  ///< The far side's index over the viewer's.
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
  Metal gloss;  ///< Of the metal and of the opaque dielectric together.
  RoughGlass glass;
  float glass_weight;
  Ggx coat;
  float coat_weight;
  vec3 diffuse_normal;
  vec3 coat_normal;
  // The chance of sampling each lobe.
  float diffuse_chance;
  float gloss_chance;
  float glass_chance;
  float coat_chance;

  static constexpr float coat_reflectance = 0.04F;

  /// Lobes at the least alpha count as mirrors, apart from the rest: a point light would make only fireflies in them.
  [[nodiscard]] CUTRACE_FN Response eval(const vec3& out, const vec3& in, bool mirrors = false) const {
    Response sum{vec3(0), 0};
    const auto add = [&](const Response& lobe, float weight, float chance, float alpha) {
      const bool counts = (alpha <= least_alpha) == mirrors;
      sum.value += lobe.value * (counts ? weight : 0);
      sum.pdf += lobe.pdf * (counts ? chance : 0);
    };
    add(diffuse.eval(out, {0, 0, dot(in, diffuse_normal)}), 1, diffuse_chance, 1);
    add(gloss.eval(out, in), 1, gloss_chance, gloss.ggx.alpha_x);
    if (glass_chance > 0) add(glass.eval(out, in), glass_weight, glass_chance, gloss.ggx.alpha_x);
    if (coat_chance > 0) {
      const Frame frame = frame_around(coat_normal);
      const Metal layer{coat, vec3(coat_reflectance), vec3(1)};
      add(layer.eval(frame.to_local(out), frame.to_local(in)), coat_weight, coat_chance, coat.alpha_x);
    }
    return sum;
  }

  [[nodiscard]] CUTRACE_FN Scattering sample(const vec3& out, const vec2& u, float choice) const {
    const float past_glass = choice - glass_chance;
    const bool by_glass = past_glass < 0;
    const bool by_coat = !by_glass && past_glass < coat_chance;
    const bool by_diffuse = past_glass >= coat_chance + gloss_chance;
    const Frame frame = frame_around(choose(by_diffuse, diffuse_normal, choose(by_coat, coat_normal, {0, 0, 1})));
    const vec3 view = frame.to_local(out);
    const Ggx ggx{by_coat ? coat.alpha_x : gloss.ggx.alpha_x, by_coat ? coat.alpha_y : gloss.ggx.alpha_y};
    const vec3 facet = ggx.sample_visible(view, u);
    vec3 local = choose(by_diffuse, sample_cosine(u), mirrored(view, facet));
    bool valid = local.z > 0;
    if (by_glass) {
      const RoughGlass::Turn turn = glass.turn_at(facet, view, choice / glass_chance);
      local = turn.in;
      valid = turn.valid != 0;
    }
    const vec3 in = frame.to_world(local);
    const bool mirrors = !by_diffuse && ggx.alpha_x <= least_alpha;
    const Scattering scattering = scattering_from(in, eval(out, in, mirrors), valid);
    return {in, scattering.weight, mirrors ? 0 : scattering.pdf};
  }
};

/// GGX reflects x f0 + y f90.
CUTRACE_FN vec2 ggx_albedo(const Tables& tables, float roughness, float cosine) {
  const GridPlace row = grid_place(albedo_table_side, saturate(roughness));
  const GridPlace column = grid_place(albedo_table_side, safe_sqrt(cosine));
  const vec2* low = &tables.ggx_albedo[row.before * albedo_table_side + column.before];
  const vec2* high = low + albedo_table_side;
  return blend(blend(low[0], low[1], column.share), blend(high[0], high[1], column.share), row.share);
}

/// The lobes as `out` sees them.
CUTRACE_FN Principled make_principled(const Tables& tables, const PrincipledValues& values, const vec3& out) {
  Ggx ggx = isotropic_ggx(values.roughness);
  ggx.alpha_x += (1 - ggx.alpha_x) * square(values.anisotropy);

  const vec2 albedo = ggx_albedo(tables, values.roughness, out.z);
  float coat_albedo = 0;
  if (values.clearcoat > 0) {
    const vec2 terms = ggx_albedo(tables, values.clearcoat_roughness, dot(out, values.coat_normal));
    coat_albedo = values.clearcoat * (Principled::coat_reflectance * terms.x + terms.y);
  }
  const float metal = (1 - coat_albedo) * values.metallic;
  const float dielectric = (1 - coat_albedo) * (1 - values.metallic);
  const float opaque = dielectric * (1 - values.transmission);

  const vec3 facing =
      glm::min(values.specular_color * square((values.eta - 1) / (values.eta + 1)), vec3(1)) * values.specular;
  const vec3 diffuse = values.color * (opaque * saturate(1 - largest(facing) * albedo.x - values.specular * albedo.y));
  // Stretched facets can lose less than the table says, but only toward grazing angles.
  const float kept = blend(albedo.x + albedo.y, 1.0F, values.anisotropy * (1 - out.z));
  // Turquin 2019, "Practical multiple scattering compensation for microfacet models".
  const vec3 regained = (vec3(1) + values.color * (1 / kept - 1)) * metal;
  const Metal gloss{ggx, values.color * regained + facing * opaque, regained + values.specular * opaque};
  const float glass = dielectric * values.transmission;

  const float gloss_worth = largest(gloss.color * albedo.x + gloss.grazing_color * albedo.y);
  const float glass_worth = glass * max(largest(values.color), 0.1F);
  const float scale = 1 / max(largest(diffuse) + gloss_worth + glass_worth + coat_albedo, tiny);
  const bool thin = values.thin || std::fabs(values.eta - 1) < 1e-3F;
  return {{diffuse},
          gloss,
          {ggx, values.color, values.eta, values.specular, static_cast<uint32_t>(thin)},
          glass,
          isotropic_ggx(values.clearcoat_roughness),
          values.clearcoat,
          values.diffuse_normal,
          values.coat_normal,
          largest(diffuse) * scale,
          gloss_worth * scale,
          glass_worth * scale,
          coat_albedo * scale};
}

}  // namespace cutrace::device
