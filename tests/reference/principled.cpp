#include "reference/albedo.h"
#include "reference/materials.h"
#include "reference/thin_film.h"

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

/// Adds the sheen under layers that leave it `left`, and returns what it leaves in turn.
double add_sheen(std::vector<Lobe>& lobes, const Hit& hit, Lobe lobe, double left) {
  const dvec3 color = hit.color(hit.material->sheen_color, Slot::sheen_color);
  if (color == dvec3(0)) return left;
  lobe.kind = Lobe::Kind::sheen;
  lobe.sheen_roughness = hit.number(hit.material->sheen_roughness, Slot::sheen_roughness);
  const double albedo = sheen_albedo(lobe.sheen_roughness, lobe.view_cosine());
  lobe.share = [=](double) { return left * color / std::max(albedo, 1.0); };
  lobes.push_back(lobe);
  return left * (1 - largest(color) * std::min(albedo, 1.0));
}

/// The thin film on the base. Where there is none, its share is 0.
struct Film {
  explicit Film(const Hit& hit) {
    const Material& material = *hit.material;
    const double time = hit.world->frame_time;
    const double height = hit.number(1.0, Slot::iridescence_thickness);
    thickness = glm::mix(material.iridescence_thickness_min.at(time), material.iridescence_thickness.at(time), height);
    share = thickness > 0 ? hit.number(material.iridescence, Slot::iridescence) : 0;
    ior = material.iridescence_ior.at(time);
  }

  [[nodiscard]] dvec3 over(const dvec3& head_on, double cosine) const {
    return share > 0 ? film_reflectance(ior, thickness, cosine, head_on) : dvec3(0);
  }

  /// Adds what it reflects, which depends on the viewer's angle and not on the facet.
  void add(std::vector<Lobe>& lobes, const Lobe& base, const dvec3& reflected) const {
    if (share > 0) lobes.push_back(reflecting(base, share * reflected, dvec3(1), 1));
  }

  double share;
  double ior;
  double thickness;
};

/// The facets under the coat and the sheen, as one viewer sees them.
struct Base {
  const Hit& hit;
  dvec3 normal = mapped_normal(hit, Slot::normal);
  double roughness = hit.number(hit.material->roughness, Slot::roughness);
  Lobe lobe = base_lobe(hit, normal, roughness);
  double cosine = lobe.view_cosine();
  dvec2 albedo = facet_albedo(roughness, cosine);
  dvec3 color = hit.base_color();
  double ior = hit.material->ior.at(hit.world->frame_time);
  double specular = hit.number(hit.material->specular, Slot::specular);
  dvec3 head_on =
      min(hit.color(hit.material->specular_color, Slot::specular_color) * squared((ior - 1) / (ior + 1)), 1.0);
  Film film{hit};

  [[nodiscard]] double stretched(double kept) const {
    return glm::mix(kept, 1.0, anisotropy_strength(hit) * (1 - cosine));
  }
  [[nodiscard]] double left_by_film(const dvec3& reflected) const {
    return 1 - largest(reflected) * (albedo.x + albedo.y);
  }

  void add_metal(std::vector<Lobe>& lobes, double weight) const {
    const double lost = 1 / stretched(albedo.x + albedo.y) - 1;
    lobes.push_back(reflecting(lobe, (1 - film.share) * weight * (1.0 + color * lost), color, 1));
    const dvec3 reflected = film.over(color, cosine);
    film.add(lobes, lobe, weight * reflected * (1.0 + reflected * lost));
  }

  void add_transmission(std::vector<Lobe>& lobes, double weight) const {
    const Material& material = *hit.material;
    const bool inside = !hit.front() && !material.thin;
    const double outer_squared = inside ? 1 - (1 - squared(cosine)) * squared(ior) : squared(cosine);
    const dvec3 reflected = outer_squared > 0 ? film.over(head_on, std::sqrt(outer_squared)) : dvec3(1);
    film.add(lobes, lobe, weight * reflected);

    const double reflectance = specular * (1 - film.share);
    double kept = 1;
    if (roughness > 0.02) {
      const dvec2 ends =
          material.thin ? dvec2(albedo.x + albedo.y) : glass_albedo(inside ? 1 / ior : ior, roughness, cosine);
      kept = stretched(glm::mix(ends.x, ends.y, reflectance));
    }
    add_glass(lobes, hit, lobe,
              {color, weight * glm::mix(1.0, left_by_film(reflected), film.share) / kept, reflectance, material.thin,
               material.thin ? 0 : material.dispersion.at(hit.world->frame_time)});
  }

  void add_opaque(std::vector<Lobe>& lobes, double weight) const {
    const Material& material = *hit.material;
    lobes.push_back(reflecting(lobe, dvec3((1 - film.share) * weight), specular * head_on, specular));
    const dvec3 reflected = film.over(head_on, cosine);
    film.add(lobes, lobe, weight * reflected);
    const double left =
        weight * glm::mix(1 - specular * dot(dvec2(largest(head_on), 1), albedo), left_by_film(reflected), film.share);
    const double through = hit.number(material.diffuse_transmission, Slot::diffuse_transmission);
    lobes.push_back(lambert_lobe(hit, normal, left * (1 - through) * color));
    if (through <= 0) return;
    const dvec3 tint = hit.color(material.diffuse_transmission_color, Slot::diffuse_transmission_color);
    lobes.emplace_back(lambert_lobe(hit, -normal, left * through * tint)).behind = true;
  }
};

}  // namespace

std::vector<Lobe> principled_lobes(const Hit& hit) {
  const Material& material = *hit.material;
  std::vector<Lobe> lobes;
  double left = 1;

  if (const double clearcoat = hit.number(material.clearcoat, Slot::clearcoat); clearcoat > 0) {
    const double roughness = hit.number(material.clearcoat_roughness, Slot::clearcoat_roughness);
    Lobe coat = mirroring_lobe(hit, mapped_normal(hit, Slot::clearcoat_normal));
    coat.facets = facets_of(roughness);
    lobes.push_back(reflecting(coat, dvec3(clearcoat), dvec3(0.04), 1));
    left -= clearcoat * dot(dvec2(0.04, 1), facet_albedo(roughness, coat.view_cosine()));
  }

  const Base base{hit};
  left = add_sheen(lobes, hit, base.lobe, left);
  if (const double metallic = hit.number(material.metallic, Slot::metallic); metallic > 0) {
    base.add_metal(lobes, left * metallic);
    left *= 1 - metallic;
  }
  if (const double transmission = hit.number(material.transmission, Slot::transmission); left * transmission > 0) {
    base.add_transmission(lobes, left * transmission);
    left *= 1 - transmission;
  }
  if (left > 0) base.add_opaque(lobes, left);
  return lobes;
}

}  // namespace cutrace::reference
