#include "host/bake/tables.h"

#include <glm/gtc/color_space.hpp>

#include "device/material/metal.h"
#include "device/sampling/sobol.h"

namespace cutrace {
namespace {

glm::vec2 integrate_albedo(float roughness, float cosine) {
  constexpr std::uint32_t samples = 128;
  const device::Ggx ggx = device::make_isotropic_ggx(roughness);
  const glm::vec3 wo(std::sqrt(1 - cosine * cosine), 0, cosine);
  glm::vec2 sum(0);
  for (std::uint32_t i = 0; i < samples; ++i) {
    // By symmetry half the circle will do. Samples crowd toward steep microfacets, which are rare but lose the most.
    const float rest = (static_cast<float>(i) + 0.5F) / samples;
    const float turn = device::unit_float(device::reverse_bits(i)) + 0.5F / samples;
    const glm::vec3 wm = ggx.sample_visible(wo, {0.5F * turn, 1 - rest * rest});
    const glm::vec3 wi = device::reflect(wo, wm);
    const float grazing = device::schlick_weight(glm::dot(wo, wm));
    if (wi.z > 0) sum += glm::vec2(1 - grazing, grazing) * (2 * rest * ggx.g2_over_g1(wo, wi));
  }
  return sum / static_cast<float>(samples);
}

auto albedo_table() {
  constexpr int side = device::albedo_table_side;
  decltype(device::Tables::ggx_albedo) table;
  for (int i = 0; i < side * side; ++i) {
    const auto position = glm::vec2(i / side, i % side) / (side - 1.0F);
    table[i] = integrate_albedo(position.x, std::max(position.y * position.y, 1e-4F));
  }
  return table;
}

}  // namespace

device::Tables make_tables(bool with_albedo) {
  device::Tables tables{};
  for (int i = 0; i < 256; ++i)
    tables.from_srgb[i] = static_cast<float>(glm::convertSRGBToLinear(glm::dvec3(i / 255.0)).x);
  if (with_albedo) {
    static const auto albedo = albedo_table();
    tables.ggx_albedo = albedo;
  }
  return tables;
}

}  // namespace cutrace
