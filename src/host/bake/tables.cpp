#include "host/bake/tables.h"

#include <tbb/parallel_for.h>

#include <glm/gtc/color_space.hpp>

#include "device/material/extended.h"
#include "device/sampling/sobol.h"

namespace cutrace {
namespace {

/// Integrates a function over the half of the unit square whose x is below a half, and doubles the result. By symmetry
/// that is all of a lobe. Samples crowd toward y = 1, where microfacets are steep: those are rare but lose the most.
template <std::uint32_t Samples>
auto integrate_lobe(const auto& integrand) {
  decltype(integrand(glm::vec2(), 1.0F)) sum(0);
  for (std::uint32_t i = 0; i < Samples; ++i) {
    const float rest = (static_cast<float>(i) + 0.5F) / Samples;
    const float turn = device::unit_float(device::reverse_bits(i)) + 0.5F / Samples;
    sum += integrand(glm::vec2(0.5F * turn, 1 - rest * rest), 2 * rest);
  }
  return sum / static_cast<float>(Samples);
}

glm::vec2 ggx_albedo(float roughness, const glm::vec3& wo) {
  const device::Ggx ggx = device::make_isotropic_ggx(roughness);
  return integrate_lobe<128>([&](const glm::vec2& u, float weight) {
    const glm::vec3 wm = ggx.sample_visible(wo, u);
    const glm::vec3 wi = device::reflect(wo, wm);
    const float grazing = device::schlick_weight(glm::dot(wo, wm));
    return wi.z > 0 ? glm::vec2(1 - grazing, grazing) * (weight * ggx.g2_over_g1(wo, wi)) : glm::vec2(0);
  });
}

glm::vec2 glass_albedo(float eta, float roughness, const glm::vec3& wo) {
  const device::Ggx ggx = device::make_isotropic_ggx(roughness);
  return integrate_lobe<256>([&](const glm::vec2& u, float weight) {
    const glm::vec3 wm = ggx.sample_visible(wo, u);
    const device::DielectricFresnel terms = device::fresnel_dielectric(glm::dot(wo, wm), eta);
    const glm::vec3 back = device::reflect(wo, wm);
    const glm::vec3 through = device::refract(wo, wm, eta, terms);
    const float reflected = back.z > 0 ? ggx.g2_over_g1(wo, back) : 0;
    if (terms.cosine <= 0) return glm::vec2(weight * reflected);
    const float refracted = through.z < 0 ? ggx.g2_over_g1(wo, through) : 0;
    return glm::vec2(refracted, device::lerp(refracted, reflected, terms.reflected)) * weight;
  });
}

float sheen_albedo(float roughness, const glm::vec3& wo) {
  const device::Sheen sheen = device::make_sheen(glm::vec3(1), roughness);
  return integrate_lobe<256>([&](const glm::vec2& u, float weight) {
    const glm::vec3 wi(device::sincos(u.x) * device::safe_sqrt(u.y * (2 - u.y)), 1 - u.y);
    return sheen.eval(wo, wi).value.x * 2 * device::pi * weight;
  });
}

/// `albedo` takes a roughness and the direction of the viewer.
auto tabulate(const auto& albedo) {
  constexpr int side = device::albedo_table_side;
  device::AlbedoTable<decltype(albedo(0.0F, glm::vec3()))> table;
  for (int i = 0; i < side * side; ++i) {
    const auto position = glm::vec2(i / side, i % side) / (side - 1.0F);
    const float cosine = std::max(position.y * position.y, 1e-4F);
    table[i] = albedo(position.x, glm::vec3(std::sqrt(1 - cosine * cosine), 0, cosine));
  }
  return table;
}

/// The inverse of `glass_table_position`.
float glass_table_eta(std::uint32_t index) {
  const float contrast =
      std::clamp(2 * static_cast<float>(index) / (device::glass_table_count - 1) - 1, -0.999F, 0.999F);
  const float amplitude = contrast * std::abs(contrast);
  return (1 + amplitude) / (1 - amplitude);
}

}  // namespace

device::Tables make_tables(bool with_albedo) {
  device::Tables tables{};
  for (int i = 0; i < 256; ++i)
    tables.from_srgb[i] = static_cast<float>(glm::convertSRGBToLinear(glm::dvec3(i / 255.0)).x);
  if (with_albedo) {
    static const auto albedo = tabulate(ggx_albedo);
    tables.ggx_albedo = albedo;
  }
  return tables;
}

device::AlbedoTable<float> make_sheen_table() {
  static const auto table = tabulate(sheen_albedo);
  return table;
}

std::vector<device::AlbedoTable<glm::vec2>> make_glass_tables(std::span<const IorRange> ranges) {
  std::array<bool, device::glass_table_count> needed{};
  for (const auto& [least, most] : ranges) {
    // The margin is for a device that rounds otherwise.
    for (const auto& [low, high] : {std::pair(least, most), std::pair(1 / most, 1 / least)}) {
      std::fill(needed.begin() + device::glass_table_position(low * 0.9999F).index,
                needed.begin() + device::glass_table_position(high * 1.0001F).index + 2, true);
    }
  }
  std::vector<device::AlbedoTable<glm::vec2>> tables(ranges.empty() ? 0 : needed.size());
  tbb::parallel_for(std::size_t{0}, tables.size(), [&](std::size_t i) {
    const float eta = glass_table_eta(i);
    if (needed[i])
      tables[i] = tabulate([eta](float roughness, const glm::vec3& wo) { return glass_albedo(eta, roughness, wo); });
  });
  return tables;
}

}  // namespace cutrace
