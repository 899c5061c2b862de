#include "host/bake/twin_lights.h"

#include <algorithm>

#include "device/light/light_shapes.h"

namespace cutrace {
namespace {

namespace kind = device::light_kind;

/// The middle and the spread of a flat light's corners, which do not depend on their order.
using Outline = std::array<double, 6>;

Outline outline_of(const device::Light& light) {
  const device::FlatShape flat = device::as_flat(light);
  const glm::dvec3 b = flat.edge_u;
  const glm::dvec3 c = flat.edge_v;
  const bool four = (light.kind & kind::parallelogram) != 0;
  const glm::dvec3 middle = glm::dvec3(flat.corner) + (b + c) / (four ? 2.0 : 3.0);
  const glm::dvec3 spread = glm::sqrt(four ? b * b + c * c : b * b + c * c - b * c);
  return {middle.x, middle.y, middle.z, spread.x, spread.y, spread.z};
}

glm::vec3 front_of(const device::Light& light) {
  return glm::cross(device::as_flat(light).edge_u, device::as_flat(light).edge_v);
}

/// Rounds an outline to a grid that is a few rounding errors wide.
Outline coarse(Outline outline) {
  double size = 1e-30;
  for (const double value : outline) size = std::max(size, std::abs(value));
  const double step = std::ldexp(1.0, std::ilogb(size * 1.37) - 17);  // 1.37 keeps round sizes off the borders.
  for (double& value : outline) value = std::round(value / step) * step;
  return outline;
}

}  // namespace

std::vector<bool> hidden_twins(std::span<const device::Light> lights) {
  std::vector<std::pair<Outline, std::size_t>> places;
  for (std::size_t i = 0; i < lights.size(); ++i) {
    if ((lights[i].kind & (kind::flat | kind::instanced | kind::portal)) == kind::flat)
      places.emplace_back(coarse(outline_of(lights[i])), i);
  }
  std::ranges::sort(places);
  std::vector<bool> hidden(lights.size());
  for (std::size_t first = 0, next = 1; next < places.size(); ++next) {
    if (places[next].first != places[first].first) {
      first = next;
      continue;
    }
    const device::Light& one = lights[places[first].second];
    const device::Light& other = lights[places[next].second];
    const glm::vec3 turn = glm::cross(device::normalize(front_of(one)), device::normalize(front_of(other)));
    // Lights that cross are no twins, and rays tell apart two that face away from each other and shine only forward.
    const bool apart = ((one.kind | other.kind) & kind::two_sided) == 0 && glm::dot(front_of(one), front_of(other)) < 0;
    if (apart || glm::length(turn) > 1e-3F) continue;
    hidden[places[next].second] = true;
    if (outline_of(one) != outline_of(other)) hidden[places[first].second] = true;
  }
  return hidden;
}

}  // namespace cutrace
