#include "reference/materials.h"

namespace cutrace::reference {
namespace {

dvec3 stroke_direction(const Hit& hit) {
  const dmat4& to_world = hit.body->object_to_world;
  const dvec3 axis = normalize(move_vector(to_world, hit.material->axis.at(hit.world->frame_time)));
  const dvec3 around = cross(axis, hit.shading_normal());
  return length(around) > 1e-3 ? around : cross(axis, hit.position - dvec3(to_world[3]));
}

}  // namespace

Lobe mirroring_lobe(const Hit& hit, dvec3 normal, const dvec3& tangent) {
  const dvec3 image = reflect(-hit.toward_viewer, normal);
  const double lack = std::min(0.01, dot(hit.toward_viewer, hit.face()) / 2) - dot(image, hit.face());
  if (lack > 0 || dot(hit.toward_viewer, normal) <= 0) {
    normal = normalize(hit.toward_viewer + normalize(image + lack * hit.face()));
  }
  return {Lobe::Kind::reflection, frame_about(normal, tangent), hit.toward_viewer, [](double) { return dvec3(1); }};
}

Lobe lambert_lobe(const Hit& hit, const dvec3& normal, const dvec3& albedo) {
  return {Lobe::Kind::lambert, frame_about(normal), hit.toward_viewer, [albedo](double) { return albedo; }};
}

void add_glass(std::vector<Lobe>& lobes, const Hit& hit, Lobe lobe, const GlassValues& values) {
  double ior = hit.material->ior.at(hit.world->frame_time) / hit.other_ior;
  // Cauchy's law, with the Abbe number 20 / dispersion.
  const auto curve = [](double wavelength) { return 1 / squared(wavelength); };
  ior += (ior - 1) * values.dispersion / 20 * (curve(hit.wavelength) - curve(587.56)) / (curve(486.13) - curve(656.27));
  lobe.eta = hit.front() || values.thin ? ior : 1 / ior;
  const auto reflected = [eta = lobe.eta, values](double cosine) {
    const double share = dielectric_reflectance(cosine, eta);
    return share < 1 ? share * values.specular : 1;
  };
  lobe.share = [=](double cosine) { return dvec3(values.weight * reflected(cosine)); };
  lobes.push_back(lobe);
  lobe.kind = values.thin ? Lobe::Kind::thin_transmission : Lobe::Kind::refraction;
  lobe.share = [=](double cosine) { return values.weight * (1 - reflected(cosine)) * values.color; };
  lobes.push_back(lobe);
}

std::vector<Lobe> simple_lobes(const Hit& hit) {
  const Material& material = *hit.material;
  const double time = hit.world->frame_time;
  const dvec3 color = hit.base_color();
  if (material.type == MaterialType::diffuse) return {lambert_lobe(hit, hit.shading_normal(), color)};

  Lobe lobe = mirroring_lobe(hit, hit.shading_normal(), stroke_direction(hit));
  lobe.share = [color](double) { return color; };
  if (material.type == MaterialType::mirror) return {lobe};
  if (material.type == MaterialType::brushed) {
    lobe.kind = Lobe::Kind::brushed;
    lobe.spread = material.spread.at(time);
    return {lobe};
  }
  lobe.facets.alpha = dvec2(squared(material.roughness.at(time)));
  if (material.type == MaterialType::metal) {
    lobe.share = [color](double cosine) { return schlick_reflectance(cosine, color, 1); };
    return {lobe};
  }
  std::vector<Lobe> lobes;
  add_glass(lobes, hit, lobe, {color});
  return lobes;
}

}  // namespace cutrace::reference
