// The principled BSDF with the parts that few materials have: sheen, iridescence, diffuse transmission, dispersion, and
// the energy that rough glass would lose. It is a type of its own so that other materials do not pay for them.
#pragma once

#include "device/material/principled.h"
#include "device/material/sheen.h"
#include "device/material/thin_film.h"

namespace cutrace::device {

struct Extended {
  Principled base;  ///< Its probabilities leave room for the two below.
  Sheen sheen;
  Diffuse translucency;  ///< Diffuse transmission, as a Lambert lobe about the opposite normal.
  float sheen_pmf;
  float translucency_pmf;
  float dispersion;  ///< It is zero where no light is refracted.
  uint32_t inside;   ///< Whether the viewer is inside the glass.

  [[nodiscard]] CUTRACE_FN bool transmits() const { return base.transmits() || translucency_pmf > 0; }

  [[nodiscard]] CUTRACE_FN BsdfEval eval(const vec3& wo, const vec3& wi, bool mirrors = false) const {
    BsdfEval sum = base.eval(wo, wi, mirrors);
    const auto add = [&](const BsdfEval& lobe, float pmf) {
      sum.value += lobe.value * (mirrors ? 0.0F : 1.0F);
      sum.pdf += lobe.pdf * (mirrors ? 0 : pmf);
    };
    add(translucency.eval(wo, {0, 0, -dot(wi, base.diffuse_normal)}), translucency_pmf);
    if (sheen_pmf > 0) add(sheen.eval(wo, wi), sheen_pmf);
    return sum;
  }

  /// The last choices pick the diffuse lobe of `base`, and the two lobes here take the end of its share.
  [[nodiscard]] CUTRACE_FN BsdfSample sample(const vec3& wo, const vec2& u, float choice) const {
    Principled::Direction turn = base.sample_direction(wo, u, choice);
    const bool by_sheen = 1 - choice < sheen_pmf;
    const bool by_translucency = 1 - choice < sheen_pmf + translucency_pmf;
    turn.wi = select(by_sheen, Sheen::sample_direction(u), select(by_translucency, -turn.wi, turn.wi));
    return turn.weighed_by(*this, wo);
  }

  /// Sets the glass's index to that at a wavelength in nanometres, by Cauchy's law. `ior` holds at 587.6.
  CUTRACE_FN void set_wavelength(float wavelength) {
    float& eta = base.glass.eta;
    const float factor = max(1 + dispersion * (523655 / square(wavelength) - 1.5168F) * (1.0F / 20), 0.05F);
    const float ior = max(1 + ((inside != 0 ? 1 / eta : eta) - 1) * factor, 0.01F);
    eta = inside != 0 ? 1 / ior : ior;
  }
};

struct WavelengthSample {
  vec3 weight;  ///< It is zero but in one channel.
  float wavelength;
};

/// Picks a colour channel in proportion to the throughput, and one of that channel's wavelengths. A path that has kept
/// only that channel gets it again with a weight of 1, so with the same `u` it needs no state to keep its wavelength.
CUTRACE_FN WavelengthSample sample_wavelength(const vec3& throughput, const vec2& u) {
  const float total = throughput.x + throughput.y + throughput.z;
  const bool red = u.x * total < throughput.x;
  const bool green = !red && u.x * total < throughput.x + throughput.y;
  const vec3 channel(red ? 1.0F : 0.0F, green ? 1.0F : 0.0F, red || green ? 0.0F : 1.0F);
  // Each channel's response is a tent, and they overlap so that a spectrum has no bands.
  const float offset = std::copysign(1 - std::sqrt(2 * min(u.y, 1 - u.y)), u.y - 0.5F);
  return {channel * (total / max(dot(channel, throughput), tiny)), dot(channel, vec3(610, 545, 460)) + 60 * offset};
}

/// Where a relative index lies among the tables of rough glass. They are closest around 1, where its albedo varies
/// most.
CUTRACE_FN GridPosition glass_table_position(float eta) {
  const float contrast = std::copysign(std::sqrt(std::fabs(eta - 1) / (eta + 1)), eta - 1);
  return grid_position(glass_table_count, 0.5F + 0.5F * contrast);
}

/// The fraction of the light that one scattering by the glass lobe keeps.
CUTRACE_FN float glass_albedo(const ExtendedTables& tables, const RoughGlass& glass, float roughness, float cosine) {
  const GridPosition at = glass_table_position(glass.eta);
  const vec2 ends = lerp(look_up_albedo(tables.glass_albedo[at.index], roughness, cosine),
                         look_up_albedo(tables.glass_albedo[at.index + 1], roughness, cosine), at.fraction);
  return lerp(ends.x, ends.y, glass.reflectance);
}

/// The weights of the lobes under a film. What it reflects depends on the viewer's angle alone, as in glTF's viewers.
CUTRACE_FN PrincipledWeights film_weights(const PrincipledValues& values, const PrincipledLayers& layers,
                                          const ThinFilm& film, bool inside, float cosine) {
  const float albedo = layers.albedo.x + layers.albedo.y;
  vec3 gloss(0);
  if (layers.metal > 0) {
    const vec3 reflected = film.reflectance(cosine, values.color);
    gloss = reflected * layers.metal_weight(reflected);
  }
  const vec3 f0 = dielectric_f0(values);
  const vec3 opaque = layers.opaque + layers.glass > 0 ? film.reflectance(cosine, f0) : vec3(0);
  vec3 glass = opaque;
  if (inside) {
    // A film reflects as much from within as it does the other way along the same ray.
    const float refracted = fresnel_dielectric(cosine, values.eta).cosine;
    glass = refracted > 0 ? film.reflectance(refracted, f0) : vec3(1);
  }
  gloss += opaque * layers.opaque + glass * layers.glass;
  return {layers.opaque * saturate(1 - max_component(opaque) * albedo), gloss, gloss,
          layers.glass * saturate(1 - max_component(glass) * albedo)};
}

/// `more` has its textures applied. `back` says that the viewer is behind the surface.
CUTRACE_FN Extended make_extended(const Tables& tables, const ExtendedTables& more_tables,
                                  const PrincipledValues& values, const ExtendedValues& more, const vec3& wo,
                                  bool back) {
  PrincipledLayers layers = make_layers(tables, values, wo);
  Sheen sheen = make_sheen(vec3(0), more.sheen_roughness);
  float sheen_albedo = 0;
  if (max_component(more.sheen_color) > 0) {
    // The fit to Lambda can make energy at a grazing angle, which is divided out.
    const float albedo = look_up_albedo(more_tables.sheen_albedo[0], more.sheen_roughness, wo.z);
    sheen.color = more.sheen_color * ((1 - layers.coat_albedo) / max(albedo, 1));
    sheen_albedo = max_component(sheen.color) * albedo;
    const float left = saturate(1 - max_component(more.sheen_color) * min(albedo, 1));
    layers.metal *= left;
    layers.opaque *= left;
    layers.glass *= left;
  }

  const bool inside = back && !values.thin && layers.glass > 0;
  PrincipledWeights weights = make_weights(values, layers);
  const float iridescence = more.iridescence_thickness > 0 ? more.iridescence : 0;
  if (iridescence > 0) {
    const PrincipledWeights film =
        film_weights(values, layers, {more.iridescence_ior, more.iridescence_thickness}, inside, wo.z);
    weights = {lerp(weights.diffuse, film.diffuse, iridescence), lerp(weights.f0, film.f0, iridescence),
               lerp(weights.f90, film.f90, iridescence), lerp(weights.glass, film.glass, iridescence)};
  }
  const vec3 translucency = more.diffuse_transmission_color * (weights.diffuse * more.diffuse_transmission);
  weights.diffuse *= 1 - more.diffuse_transmission;

  Principled base = make_lobes(values, layers, weights);
  base.glass.reflectance *= 1 - iridescence;
  const bool refracts = base.glass.thin == 0;
  if (weights.glass > 0 && square(values.roughness) > min_alpha) {
    const float albedo =
        refracts ? glass_albedo(more_tables, base.glass, values.roughness, wo.z) : layers.albedo.x + layers.albedo.y;
    base.glass_weight /= stretched_albedo(albedo, values, wo);
  }
  // The sheen's albedo can be far below its peak, so it gets more samples than its share.
  const float sheen_importance = max(sheen_albedo, 0.02F * max_component(sheen.color));
  const float scale = base.normalize_pmfs(sheen_importance + max_component(translucency));
  return {base,
          sheen,
          {translucency},
          sheen_importance * scale,
          max_component(translucency) * scale,
          refracts && weights.glass > 0 ? more.dispersion : 0,
          static_cast<uint32_t>(inside)};
}

}  // namespace cutrace::device
