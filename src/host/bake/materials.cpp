#include "host/bake/materials.h"

#include <glm/gtc/constants.hpp>

#include "device/material/ggx.h"
#include "host/bake/tables.h"
#include "host/bake/textures.h"

namespace cutrace {
namespace {

using device::BsdfType;
namespace trait = device::trait;

constexpr float min_spread = 1e-3F;

constexpr std::uint32_t slot_bit(Slot slot) { return 1U << static_cast<int>(slot); }
constexpr std::uint32_t basic_slots = slot_bit(Slot::color) | slot_bit(Slot::emission) | slot_bit(Slot::opacity);

template <class T>
bool may_be_nonzero(const Keyed<T>& value) {
  return value.animated() || value.at(0) != T(0);
}

bool is_sharp(float roughness) { return roughness * roughness < device::min_alpha; }

bool may_be_sharp(const Material& material) {
  return material.roughness.animated() || is_sharp(static_cast<float>(material.roughness.at(0)));
}

bool may_refract(const Material& material) {
  return material.type == MaterialType::glass || (material.type == MaterialType::principled && !material.unlit &&
                                                  !material.thin && may_be_nonzero(material.transmission));
}

/// Whether light can get inside.
bool may_be_entered(const Material& material) {
  if (material.type != MaterialType::principled)
    return material.type == MaterialType::glass || material.type == MaterialType::clear;
  return !material.unlit && (may_be_nonzero(material.transmission) || may_be_nonzero(material.diffuse_transmission));
}

bool may_attenuate(const Material& material) {
  const Color& color = material.attenuation_color;
  return material.type == MaterialType::principled && may_be_entered(material) && !material.thin &&
         (color.animated() || color.at(0) != glm::dvec3(1));
}

device::Medium medium_at(const Material& material, double time) {
  if (!may_be_entered(material)) return {};
  const glm::dvec3 density = glm::clamp(material.medium_density.at(time), 0.0, 1e18);
  glm::dvec3 absorption(0);
  if (may_attenuate(material)) {
    absorption = -glm::log(glm::max(material.attenuation_color.at(time), 1e-30)) /
                 std::max(material.attenuation_distance.at(time), 1e-30);
  }
  return {density + absorption, may_refract(material) ? static_cast<float>(material.ior.at(time)) : 0,
          density * material.medium_albedo.at(time)};
}

/// The traits that follow from what a material's smooth lobes do. A light path would mostly end at a faint one.
std::uint32_t smooth_traits(BsdfType type, const device::Material& record) {
  if (type == BsdfType::mirror || type == BsdfType::glass) return trait::caster;
  const bool principled = type == BsdfType::principled || type == BsdfType::extended;
  if (!principled || !is_sharp(record.roughness) || record.anisotropy > 0) return 0;
  if (record.transmission > 0 && (record.traits & trait::thin) != 0) return trait::pane;
  const bool bumpy = (record.textured_slots & (slot_bit(Slot::normal) | slot_bit(Slot::clearcoat_normal))) != 0;
  return record.transmission + record.metallic > 0 && !bumpy ? trait::caster : 0;
}

bool needs_extended_bsdf(const Material& material) {
  if (material.type != MaterialType::principled || material.unlit) return false;
  return may_be_nonzero(material.sheen_color) || may_be_nonzero(material.iridescence) ||
         may_be_nonzero(material.diffuse_transmission) || is_rough_principled_glass(material) ||
         (may_be_nonzero(material.dispersion) && may_be_nonzero(material.transmission));
}

IorRange ior_range(const Number& ior) {
  if (!ior.animated()) return {static_cast<float>(ior.at(0)), static_cast<float>(ior.at(0))};
  const auto [least, most] = std::ranges::minmax(ior.keys(), {}, &Key<double>::value);
  return {static_cast<float>(least.value), static_cast<float>(most.value)};
}

bool lets_rays_through(const Bitmap& bitmap, int channel) {
  return std::ranges::any_of(bitmap.pixels, [channel](const glm::u8vec4& texel) { return texel[channel] < 255; });
}

std::uint32_t slots_in_use(const Scene& scene, const Material& material) {
  std::uint32_t slots = 0;
  for (int slot = 0; slot < slot_count; ++slot) slots |= material.textures[slot].bitmap >= 0 ? 1U << slot : 0;
  const Texture& opacity = material.texture(Slot::opacity);
  if (opacity.bitmap >= 0 && !lets_rays_through(scene.bitmap(opacity), opacity.channel))
    slots &= ~slot_bit(Slot::opacity);
  return material.type == MaterialType::principled ? slots : slots & basic_slots;
}

std::uint32_t fixed_traits(const Material& material, std::uint32_t slots) {
  const auto when = [](bool condition, std::uint32_t bit) { return condition ? bit : 0; };
  const bool principled = material.type == MaterialType::principled;
  const bool faint = material.opacity.animated() || material.opacity.at(0) < 1 || material.alpha_cutoff > 1;
  return when(material.emits_from_back && !material.one_sided, trait::emits_from_back) |
         when((slots & slot_bit(Slot::color)) != 0, trait::textured) |
         when(faint || (slots & slot_bit(Slot::opacity)) != 0, trait::cut_out) |
         when(material.one_sided, trait::one_sided) | when(material.unlit, trait::unlit) |
         when(material.thin, trait::thin) | when(principled, trait::soft_shadow_edge) |
         when(material.type == MaterialType::metal, trait::schlick) |
         when(material.backface_culling, trait::backface_culling) | when(material.camera_only, trait::camera_only) |
         when(principled && may_be_nonzero(material.diffuse_transmission), trait::translucent) |
         when(material.type == MaterialType::clear, trait::clear) |
         when(may_be_smooth_glass(material), trait::smooth_glass);
}

/// The simplest BSDF that scatters as the material does.
BsdfType choose_bsdf_type(MaterialType type, const device::Material& record) {
  if ((record.traits & trait::unlit) != 0) return BsdfType::absorber;
  if (record.extended != 0) return BsdfType::extended;
  const bool sharp = is_sharp(record.roughness);
  const BsdfType lambert = record.color == glm::vec3(0) ? BsdfType::absorber : BsdfType::diffuse;
  switch (type) {
    case MaterialType::diffuse:
      return lambert;
    case MaterialType::mirror:
      return BsdfType::mirror;
    case MaterialType::metal:
      return sharp ? BsdfType::mirror : BsdfType::metal;
    case MaterialType::glass:
      return sharp || std::abs(record.ior - 1) < 1e-3F ? BsdfType::glass : BsdfType::rough_glass;
    case MaterialType::brushed:
      return record.spread == glm::vec2(min_spread) ? BsdfType::mirror : BsdfType::brushed;
    case MaterialType::clear:
      return BsdfType::absorber;
    case MaterialType::principled:
      break;
  }
  const bool matte = record.specular + record.metallic + record.transmission + record.clearcoat == 0;
  return matte && (record.textured_slots & ~basic_slots) == 0 ? lambert : BsdfType::principled;
}

device::Material values_at(const Material& material, double time) {
  device::Material record{};
  record.color = material.color.at(time);
  record.emission = material.emission.at(time);
  record.opacity = material.opacity.at(time);
  record.alpha_cutoff = material.alpha_cutoff;
  record.cone = {0, 0, 0, 1};
  record.roughness = material.roughness.at(time);
  record.ior = material.ior.at(time);
  record.spread = glm::max(glm::vec2(material.spread.at(time)), min_spread);
  record.axis = device::normalize(material.axis.at(time));
  record.metallic = material.metallic.at(time);
  record.specular = material.specular.at(time);
  record.specular_color = material.specular_color.at(time);
  record.transmission = material.transmission.at(time);
  record.medium_anisotropy = std::clamp(material.medium_anisotropy.at(time), -0.99, 0.99);
  record.anisotropy = material.anisotropy.at(time);
  record.anisotropy_direction = device::sincos(material.anisotropy_rotation.at(time) / 360);
  record.clearcoat = material.clearcoat.at(time);
  record.clearcoat_roughness = material.clearcoat_roughness.at(time);
  return record;
}

device::ExtendedValues extended_values_at(const Material& material, double time) {
  device::ExtendedValues values;
  values.sheen_color = material.sheen_color.at(time);
  values.sheen_roughness = material.sheen_roughness.at(time);
  values.diffuse_transmission_color = material.diffuse_transmission_color.at(time);
  values.diffuse_transmission = material.diffuse_transmission.at(time);
  values.iridescence = material.iridescence.at(time);
  values.iridescence_ior = material.iridescence_ior.at(time);
  values.iridescence_thickness = material.iridescence_thickness.at(time);
  values.iridescence_thickness_min = material.iridescence_thickness_min.at(time);
  values.dispersion = material.dispersion.at(time);
  return values;
}

/// What an object's traits add to those of its material. One that only the camera sees already gives no light.
std::uint32_t passing_traits(std::uint32_t of_material, std::uint32_t of_object) {
  if ((of_object & trait::shadowless) == 0) return of_object;
  return (of_material & trait::camera_only) != 0 ? of_object & ~trait::shadowless : of_object | trait::camera_only;
}

/// Gives a type whose BSDF reads no `metallic` or `roughness` the values of the nearest principled material.
void set_material_aovs(MaterialType type, device::Material& record) {
  if (type == MaterialType::principled) return;
  record.metallic = type == MaterialType::diffuse || type == MaterialType::glass ? 0 : 1;
  if (type == MaterialType::diffuse) record.roughness = 1;
  if (type == MaterialType::mirror) record.roughness = 0;
  if (type == MaterialType::brushed)
    record.roughness = std::sqrt(std::min((record.spread.x + record.spread.y) / 4, 1.0F));
}

device::Features features_of(const device::Material& record) {
  device::Features features = 0;
  if ((record.traits & trait::alpha_tested) != 0) features |= device::feature::cut_outs;
  if ((record.traits & (trait::soft_shadow_edge | trait::backface_culling)) != 0)
    features |= device::feature::principled;
  if (record.extended != 0) features |= device::feature::extended;
  if ((record.traits & trait::unlit) != 0 || (record.textured_slots & slot_bit(Slot::emission)) != 0 ||
      record.cone != device::Cone(0, 0, 0, 1))
    features |= device::feature::special_lights;
  return features;
}

}  // namespace

MaterialBaker::MaterialBaker(const Scene& scene, const Plan& plan, SceneBuffer& buffer, SceneView& view)
    : scene_(scene), plan_(plan), fixed_(scene.materials.size() + 1) {
  TextureBaker texture_baker(scene, buffer);
  std::vector<device::Texture> textures;
  for (std::size_t i = 0; i < fixed_.size(); ++i) {
    const std::uint32_t slots = slots_in_use(scene, source(i));
    fixed_[i] = {fixed_traits(source(i), slots), slots, static_cast<std::uint32_t>(textures.size())};
    for (std::uint32_t rest = slots; rest != 0; rest &= rest - 1) {
      const auto slot = static_cast<Slot>(std::countr_zero(rest));
      const Texture& texture = source(i).texture(slot);
      textures.push_back(texture_baker.bake(texture, slot));
      if (texture.second_uvs) view.features |= device::feature::principled;
    }
  }
  view.textures = buffer.append(textures);
  view.tables = buffer.append(
      std::vector{make_tables(std::ranges::count(scene.materials, MaterialType::principled, &Material::type) > 0)});
  bake_extended(buffer, view);

  for (const Mesh& mesh : scene.meshes) {
    if (mesh.colors.empty()) continue;
    const bool faint = std::ranges::any_of(mesh.colors, [](const glm::vec4& color) { return color.a < 1; });
    const std::uint32_t traits = trait::vertex_colors | (faint ? trait::cut_out : 0);
    if (mesh.materials.empty()) fixed_.back().traits |= traits;
    for (const int material : mesh.materials) (material < 0 ? fixed_.back() : fixed_[material]).traits |= traits;
  }
}

void MaterialBaker::bake_extended(SceneBuffer& buffer, SceneView& view) {
  bool sheen = false;
  std::vector<IorRange> iors;
  for (std::size_t i = 0; i < scene_.materials.size(); ++i) {
    const Material& material = scene_.materials[i];
    if (!needs_extended_bsdf(material)) continue;
    extended_.push_back(i);
    fixed_[i].extended = static_cast<std::uint32_t>(extended_.size());
    sheen |= may_be_nonzero(material.sheen_color);
    if (is_rough_principled_glass(material) && !material.thin) iors.push_back(ior_range(material.ior));
  }
  // Where glass touches glass, it has the ratio of their indices.
  for (std::size_t i = 0, rough = iors.size(); i < rough; ++i) {
    const IorRange own = iors[i];
    for (const Material& other : scene_.materials) {
      if (!may_refract(other)) continue;
      const auto [least, most] = ior_range(other.ior);
      iors.push_back({own.least / most, own.most / least * 1.003F});
    }
  }
  if (sheen) view.extended_tables.sheen_albedo = buffer.append(std::vector{make_sheen_table()});
  view.extended_tables.glass_albedo = buffer.append(make_glass_tables(iors));
}

const Material& MaterialBaker::source(std::size_t index) const {
  static const Material usual;
  return index < scene_.materials.size() ? scene_.materials[index] : usual;
}

std::size_t MaterialBaker::source_of(std::uint32_t material) const {
  if (own(material) == nullptr) return material;
  return own(material)->source < 0 ? scene_.materials.size() : own(material)->source;
}

const OwnMaterial* MaterialBaker::own(std::uint32_t material) const {
  return material < fixed_.size() ? nullptr : &plan_.own_materials[material - fixed_.size()];
}

bool MaterialBaker::is_shadowless(std::uint32_t material) const {
  return own(material) != nullptr && (own(material)->traits & trait::shadowless) != 0;
}

bool MaterialBaker::is_alpha_tested(std::uint32_t material) const {
  return (own(material) != nullptr && (own(material)->traits & ~trait::catcher) != 0) ||
         (fixed_[source_of(material)].traits & trait::alpha_tested) != 0;
}

bool MaterialBaker::may_cut_out(std::uint32_t material) const {
  return is_alpha_tested(material) || (fixed_[source_of(material)].traits & trait::backface_culling) != 0;
}

VolumeRole MaterialBaker::volume_role(std::uint32_t material) const {
  const Material& values = source(source_of(material));
  VolumeRole role{may_refract(values), may_attenuate(values),
                  may_be_entered(values) && may_be_nonzero(values.medium_density)};
  role.may_bound = (role.refracts || role.attenuates || role.has_medium) && !is_alpha_tested(material) &&
                   material < device::max_volume_materials;
  return role;
}

bool MaterialBaker::may_cast_caustics(std::uint32_t material) const {
  const Material& values = source(source_of(material));
  if (is_alpha_tested(material) || values.type == MaterialType::diffuse || values.type == MaterialType::clear)
    return false;
  if (values.type == MaterialType::brushed)
    return values.spread.animated() ||
           glm::all(glm::lessThanEqual(glm::vec2(values.spread.at(0)), glm::vec2(min_spread)));
  if (values.type != MaterialType::principled) return values.type == MaterialType::mirror || may_be_sharp(values);
  return may_be_sharp(values) && !may_be_pane(values) && (may_be_nonzero(values.metallic) || may_refract(values));
}

void MaterialBaker::pose_media(double time, SceneBuffer& buffer, SceneView& view) const {
  device::Volumes& volumes = view.volumes;
  std::vector<device::Medium> media(std::min(size(), device::max_volume_materials) + 1);
  for (std::uint32_t i = 0; i < size(); ++i) {
    const device::Medium medium = media[std::min<std::size_t>(i, media.size() - 1)] =
        medium_at(source(source_of(i)), time);
    std::uint32_t& traits = buffer[view.materials][i].traits;
    const bool passed = (traits & (trait::clear | trait::pane)) != 0;
    const bool bounds = volumes.primitive_sizes.size > 0 && volume_role(i).may_bound;
    if (!passed && !bounds && medium.extinction == glm::vec3(0)) continue;
    traits |= trait::boundary | (passed || volumes.touching ? trait::passable : 0);
    view.features |= device::feature::volumes;
    if (bounds && medium.scattering != glm::vec3(0)) {
      volumes.scatter = true;
      // Refraction lowers a path's throughput only until it comes out again, so that must not end its walk inside.
      view.guide.roulette_scale = std::min(view.guide.roulette_scale, 1 / std::max(medium.ior * medium.ior, 1.0F));
    }
    volumes.lit |= (traits & trait::passable) != 0 && medium.scattering != glm::vec3(0);
  }
  media.back() = {};
  // The table keeps its size from frame to frame.
  volumes.media =
      buffer.append(std::ranges::any_of(scene_.materials, may_be_entered) ? media : std::vector(1, media.back()));
}

bool MaterialBaker::may_emit(std::uint32_t material) const {
  const Color& emission = source(source_of(material)).emission;
  const bool bulb = own(material) != nullptr && bulb_of(scene_.objects[own(material)->object].shape) != nullptr;
  return bulb || may_be_nonzero(emission);
}

bool MaterialBaker::emits_only_forward(std::uint32_t material) const {
  return may_emit(material) && (fixed_[source_of(material)].traits & trait::emits_from_back) == 0;
}

void MaterialBaker::pose(double time, const std::vector<glm::dmat4>& matrices, SceneBuffer& buffer,
                         SceneView& view) const {
  view.extended_values = buffer.append<device::ExtendedValues>(1 + extended_.size());
  for (std::size_t i = 0; i < extended_.size(); ++i)
    buffer[view.extended_values][1 + i] = extended_values_at(source(extended_[i]), time);
  view.materials = buffer.append<device::Material>(size());
  for (std::uint32_t i = 0; i < view.materials.size; ++i) {
    const Material& material = source(source_of(i));
    const Fixed& fixed = fixed_[source_of(i)];
    device::Material& record = buffer[view.materials][i] = values_at(material, time);
    record.traits = fixed.traits;
    record.textured_slots = fixed.textured_slots;
    record.first_texture = fixed.first_texture;
    record.extended = fixed.extended;
    if (const OwnMaterial* copy = own(i)) {
      const int object = copy->object;
      const Shape& shape = scene_.objects[object].shape;
      if (const PointLight* bulb = bulb_of(shape)) {
        const double area = glm::pi<double>() * std::pow(bulb_radius(*bulb, time), 2);
        record.emission = area > 0 ? bulb->intensity.at(time) / area : glm::dvec3(0);
        record.color = glm::vec3(0);
        record.cone = cone_of(shape, matrices[object], time);
        record.traits = 0;
      } else if (scene_.objects[object].material >= 0) {
        const bool from_corner = std::holds_alternative<Quad>(shape) || std::holds_alternative<Box>(shape);
        const glm::dvec4 center(glm::dvec2(from_corner ? 0.5 : 0), std::holds_alternative<Box>(shape) ? 0.5 : 0, 1);
        record.pivot = unit_shape_to_device(scene_, plan_, object, matrices[object], time) * center;
        record.axis = device::normalize(glm::dmat3(matrices[object]) * material.axis.at(time));
      }
      record.traits |= passing_traits(record.traits, copy->traits);
      // A catcher measures the light that it reflects, so a black one must reflect a little.
      if ((record.traits & trait::catcher) != 0) record.color = glm::max(record.color, 1e-4F);
    }
    if (material.unlit || record.emission != glm::vec3(0)) record.traits |= trait::emits;
    if (material.type == MaterialType::glass || (material.type == MaterialType::principled && record.transmission > 0))
      record.traits |= trait::refracts;
    if ((record.textured_slots & ~basic_slots) != 0 || record.anisotropy > 0) record.traits |= trait::mapped;
    const BsdfType type = choose_bsdf_type(material.type, record);
    record.traits |= static_cast<std::uint32_t>(type) | smooth_traits(type, record);
    if (!may_cast_caustics(i)) record.traits &= ~trait::caster;
    view.layered |= type == BsdfType::principled && record.clearcoat + record.transmission + record.anisotropy > 0;
    set_material_aovs(material.type, record);
    view.features |= features_of(record);
    view.material_traits |= record.traits;
    view.emissive |= (record.traits & trait::emits) != 0;
  }
  pose_media(time, buffer, view);
}

bool may_be_smooth_glass(const Material& material) {
  if (material.type == MaterialType::glass) return may_be_sharp(material);
  return material.type == MaterialType::principled && !material.unlit && may_be_nonzero(material.transmission) &&
         (may_be_sharp(material) || material.texture(Slot::roughness).bitmap >= 0);
}

bool may_be_pane(const Material& material) {
  return material.type == MaterialType::principled && material.thin && may_be_sharp(material) &&
         may_be_nonzero(material.transmission);
}

bool is_rough_principled_glass(const Material& material) {
  const bool rough = material.roughness.animated() || !is_sharp(static_cast<float>(material.roughness.at(0)));
  return material.type == MaterialType::principled && !material.unlit && rough && may_be_nonzero(material.transmission);
}

device::Cone cone_of(const Shape& shape, const glm::dmat4& world, double time) {
  const auto* spot = std::get_if<SpotLight>(&shape);
  if (spot == nullptr) return {0, 0, 0, 1};
  // A float's cosine cannot tell a narrower cone from its axis.
  const double outer = std::cos(glm::radians(std::max(spot->angle.at(time), 0.1)));
  const double slope = 1 / std::max(std::cos(glm::radians(spot->inner_angle.at(time))) - outer, 1e-6);
  return {device::normalize(glm::dmat3(world) * spot->direction.at(time)) * static_cast<float>(slope), -outer * slope};
}

}  // namespace cutrace
