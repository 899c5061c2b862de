#include "reference/albedo.h"
#include "reference/materials.h"

namespace cutrace::reference {
namespace {

/// Facets that are nearly level both ways are a mirror.
Microfacets facets_of(double roughness, double anisotropy = 0) {
  constexpr double least_alpha = 4e-4;
  const double across = std::max(squared(roughness), least_alpha);
  const double along = across + (1 - across) * squared(anisotropy);
  return {along > least_alpha ? dvec2(along, across) : dvec2(0)};
}

/// x and y follow the texture, and z is the smooth normal of the front.
dmat3 texture_frame(const Hit& hit) {
  dmat3 frame = frame_about(hit.front() ? hit.shading_normal() : -hit.shading_normal(), hit.tangent);
  if (dot(frame[1], hit.bitangent) < 0) frame[1] = -frame[1];
  return frame;
}

dvec3 mapped_normal(const Hit& hit, Slot slot) {
  const Texture& map = hit.material->texture(slot);
  if (map.bitmap < 0) return hit.shading_normal();
  const dvec3 stored = 2.0 * dvec3(hit.texture(slot)) - 1.0;
  const dvec3 front = normalize(texture_frame(hit) * (stored * dvec3(map.strength, map.strength, 1)));
  return hit.front() ? front : -front;
}

double anisotropy_strength(const Hit& hit) {
  return hit.material->anisotropy.at(hit.world->frame_time) * hit.texture(Slot::anisotropy).b;
}

/// A mirroring lobe on the facets under the coat.
Lobe base_lobe(const Hit& hit, const dvec3& normal, double roughness) {
  const Material& material = *hit.material;

  double angle = glm::radians(material.anisotropy_rotation.at(hit.world->frame_time));
  if (material.texture(Slot::anisotropy).bitmap >= 0) {
    const dvec4 stored = hit.texture(Slot::anisotropy);
    angle += std::atan2(2 * stored.g - 1, 2 * stored.r - 1);
  }
  Lobe lobe = mirroring_lobe(hit, normal, texture_frame(hit) * dvec3(std::cos(angle), std::sin(angle), 0));
  lobe.facets = facets_of(roughness, anisotropy_strength(hit));
  return lobe;
}

Lobe reflecting(Lobe lobe, const dvec3& weight, const dvec3& head_on, double grazing) {
  lobe.share = [=](double cosine) { return weight * schlick_reflectance(cosine, head_on, grazing); };
  return lobe;
}

}  // namespace

std::vector<Lobe> principled_lobes(const Hit& hit) {
  const Material& material = *hit.material;
  const double time = hit.world->frame_time;
  std::vector<Lobe> lobes;
  double left = 1;

  if (const double clearcoat = hit.number(material.clearcoat, Slot::clearcoat); clearcoat > 0) {
    const double roughness = hit.number(material.clearcoat_roughness, Slot::clearcoat_roughness);
    Lobe coat = mirroring_lobe(hit, mapped_normal(hit, Slot::clearcoat_normal));
    coat.facets = facets_of(roughness);
    lobes.push_back(reflecting(coat, dvec3(clearcoat), dvec3(0.04), 1));
    left -= clearcoat * dot(dvec2(0.04, 1), facet_albedo(roughness, coat.view_cosine()));
  }

  const dvec3 color = hit.base_color();
  const dvec3 normal = mapped_normal(hit, Slot::normal);
  const double roughness = hit.number(material.roughness, Slot::roughness);
  const Lobe base = base_lobe(hit, normal, roughness);
  const dvec2 albedo = facet_albedo(roughness, base.view_cosine());
  if (const double metallic = hit.number(material.metallic, Slot::metallic); metallic > 0) {
    const double kept = glm::mix(albedo.x + albedo.y, 1.0, anisotropy_strength(hit) * (1 - base.view_cosine()));
    lobes.push_back(reflecting(base, left * metallic * (1.0 + color * (1 / kept - 1)), color, 1));
    left *= 1 - metallic;
  }

  const double specular = hit.number(material.specular, Slot::specular);
  if (const double transmission = hit.number(material.transmission, Slot::transmission); left * transmission > 0) {
    add_glass(lobes, hit, base, {color, left * transmission, specular, material.thin});
    left *= 1 - transmission;
  }

  if (left > 0) {
    const double ior = material.ior.at(time);
    const dvec3 tint = hit.color(material.specular_color, Slot::specular_color);
    const dvec3 head_on = specular * min(tint * squared((ior - 1) / (ior + 1)), 1.0);
    lobes.push_back(reflecting(base, dvec3(left), head_on, specular));
    lobes.push_back(lambert_lobe(hit, normal, left * (1 - dot(dvec2(largest(head_on), specular), albedo)) * color));
  }
  return lobes;
}

}  // namespace cutrace::reference
