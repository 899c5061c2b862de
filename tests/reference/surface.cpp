#include "reference/surface.h"

namespace cutrace::reference {

Surface::Surface(const Hit& hit, const dvec3& toward_viewer) {
  const Material& material = *hit.material;
  const double time = hit.world->frame_time;
  const bool outside = dot(toward_viewer, hit.normal) > 0;
  face_ = outside ? hit.normal : -hit.normal;
  normal_ = dot(hit.smooth_normal, face_) > 0 ? hit.smooth_normal : -hit.smooth_normal;

  const dvec3 color = hit.base_color();
  const Microfacets facets{dvec2(squared(material.roughness.at(time)))};
  Lobe lobe{.frame = frame_about(normal_), .toward_viewer = toward_viewer, .share = [color](double) { return color; }};
  if (material.type == MaterialType::mirror) {
    lobe.kind = Lobe::Kind::reflection;
  } else if (material.type == MaterialType::metal) {
    lobe.kind = Lobe::Kind::reflection;
    lobe.facets = facets;
    lobe.share = [color](double cosine) { return schlick_reflectance(cosine, color); };
  } else if (material.type == MaterialType::brushed) {
    lobe.kind = Lobe::Kind::brushed;
    lobe.frame = frame_about(normal_, cross(move_vector(hit.body->object_to_world, material.axis.at(time)), normal_));
    lobe.spread = material.spread.at(time);
  } else if (material.type == MaterialType::glass) {
    const double eta = outside ? material.ior.at(time) : 1 / material.ior.at(time);
    lobe.kind = Lobe::Kind::reflection;
    lobe.facets = facets;
    lobe.share = [eta](double cosine) { return dvec3(dielectric_reflectance(cosine, eta)); };
    lobes_.push_back(lobe);
    lobe.kind = Lobe::Kind::refraction;
    lobe.eta = eta;
    lobe.share = [eta, color](double cosine) { return color * (1 - dielectric_reflectance(cosine, eta)); };
  }
  lobes_.push_back(std::move(lobe));
}

bool Surface::on_right_side(const Lobe& lobe, const dvec3& direction) const {
  return (dot(direction, face_) < 0) == (lobe.kind == Lobe::Kind::refraction);
}

dvec3 Surface::response(const dvec3& toward_light) const {
  dvec3 sum(0);
  for (const Lobe& lobe : lobes_) {
    if (on_right_side(lobe, toward_light)) sum += lobe.response(toward_light);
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
    return on_right_side(lobe, scattered.direction) ? scattered : Scattered{};
  }
  return {};
}

}  // namespace cutrace::reference
