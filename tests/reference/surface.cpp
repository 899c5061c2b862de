#include "reference/surface.h"

#include <algorithm>

#include "reference/materials.h"

namespace cutrace::reference {

Surface::Surface(const Hit& hit) : hit_(&hit) {
  const bool principled = hit.material->type == MaterialType::principled;
  lobes_ = principled ? principled_lobes(hit) : simple_lobes(hit);
  transmits_ = std::ranges::any_of(lobes_, &Lobe::crosses);
}

dvec3 Surface::response(const dvec3& toward_light, bool with_narrow) const {
  dvec3 sum(0);
  for (const Lobe& lobe : lobes_) {
    if (with_narrow || !lobe.narrow()) sum += lobe.response(toward_light);
  }
  return sum;
}

dvec3 Surface::straight_through() const {
  dvec3 sum(0);
  for (const Lobe& lobe : lobes_) {
    if (lobe.kind == Lobe::Kind::thin_transmission &&
        squared(hit_->material->roughness.at(hit_->world->frame_time)) < 4e-4)
      sum += lobe.share(std::abs(dot(hit_->toward_viewer, hit_->shading_normal())));
  }
  return sum;
}

Scattered Surface::scatter(Random& random) const {
  double total = 0;
  for (const Lobe& lobe : lobes_) total += lobe.worth();
  double choice = total * random.uniform();
  for (const Lobe& lobe : lobes_) {
    const double worth = lobe.worth();
    choice -= worth;
    if (choice >= 0) continue;
    Scattered scattered = lobe.scatter(random);
    scattered.weight *= total / worth;
    return scattered;
  }
  return {};
}

std::optional<dvec3> Surface::departure(const dvec3& direction) const {
  // Far above what doubles round away, and far below what floats can tell.
  const double size = largest(abs(hit_->position)) + largest(abs(dvec3(hit_->body->to_world[3]))) + hit_->distance;
  double height = 1e-11 * size;
  const double cosine = dot(direction, hit_->face());
  if (transmits_) {
    height = std::copysign(height, cosine);
  } else if (hit_->material->type == MaterialType::principled) {
    height += hit_->bulge * std::clamp(2 - 8 * cosine, 0.0, 1.0);
  } else if (cosine <= 0) {
    return std::nullopt;
  }
  return hit_->position + height * hit_->face();
}

}  // namespace cutrace::reference
