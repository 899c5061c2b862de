// The one table of a material's parameters. Scene files, validation, the clamping of imported materials, hashing and
// serialisation all follow it, so a new parameter is a member of Material and a row here.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>
#include <variant>

#include "cutrace/material.h"
#include "host/scene/range.h"
#include "host/system/reflection.h"

namespace cutrace {

/// A normal map is only a texture, and has no member.
using MaterialMember = std::variant<std::monostate, bool Material::*, double Material::*, Number Material::*,
                                    Keyed<glm::dvec2> Material::*, Color Material::*>;

/// What scene files and messages call each MaterialType.
inline constexpr std::initializer_list<std::string_view> material_type_names{"diffuse", "mirror",     "glass", "metal",
                                                                             "brushed", "principled", "clear"};

constexpr unsigned type_bit(MaterialType type) { return 1U << static_cast<int>(type); }

struct MaterialParameter {
  std::string_view name;  ///< Its key in a scene file. A dot leads to a key of the object that is the value.
  MaterialMember member;
  unsigned types = 0;                   ///< The `type_bit` of each material type that has it.
  Range range;                          ///< A scene file is refused outside it.
  std::optional<Slot> slot;             ///< The texture that multiplies it.
  std::optional<std::uint8_t> channel;  ///< For a texture of one number, the channel in which glTF packs it.
  std::optional<Range> clamp;           ///< What a model's value is clamped to, if that is not `range`.
};

/// Scene files are read in this order, which decides their random values and the order of their bitmaps. So a member
/// has two rows where two types read it in different orders, and new rows go at the end.
inline constexpr auto material_parameters = [] {
  constexpr unsigned clear = type_bit(MaterialType::clear);
  constexpr unsigned all = ~clear;  // These have a surface.
  constexpr unsigned glass = type_bit(MaterialType::glass);
  constexpr unsigned metal = type_bit(MaterialType::metal);
  constexpr unsigned brushed = type_bit(MaterialType::brushed);
  constexpr unsigned principled = type_bit(MaterialType::principled);
  constexpr Range iors{0.1, 10};
  constexpr Range model_iors{1, 1000};
  constexpr Range nanometres{0, 1e6};
  return std::to_array<MaterialParameter>({
      {"color", &Material::color, all, zero_to_one, Slot::color},
      {"ior", &Material::ior, glass, iors, {}, {}, model_iors},
      {"roughness", &Material::roughness, glass | metal, zero_to_one},
      {"spread", &Material::spread, brushed, not_negative},
      {"axis", &Material::axis, brushed, directions},
      {"metallic", &Material::metallic, principled, zero_to_one, Slot::metallic, 2},
      {"roughness", &Material::roughness, principled, zero_to_one, Slot::roughness, 1},
      {"ior", &Material::ior, principled, iors, {}, {}, model_iors},
      {"specular", &Material::specular, principled, zero_to_one, Slot::specular, 3},
      {"specular_color", &Material::specular_color, principled, not_negative, Slot::specular_color, {}, Range{0, 1000}},
      {"transmission", &Material::transmission, principled, zero_to_one, Slot::transmission, 0},
      {"thin", &Material::thin, principled},
      {"attenuation_color", &Material::attenuation_color, principled, zero_to_one},
      {"attenuation_distance", &Material::attenuation_distance, principled, positive, {}, {}, Range{1e-12}},
      {"clearcoat", &Material::clearcoat, principled, zero_to_one, Slot::clearcoat, 0},
      {"clearcoat_roughness", &Material::clearcoat_roughness, principled, zero_to_one, Slot::clearcoat_roughness, 1},
      {"anisotropy", &Material::anisotropy, principled, zero_to_one, Slot::anisotropy},
      {"anisotropy_rotation", &Material::anisotropy_rotation, principled, any_number},
      {"normal", {}, principled, any_number, Slot::normal},
      {"clearcoat_normal", {}, principled, any_number, Slot::clearcoat_normal},
      {"unlit", &Material::unlit, principled},
      {"emission", &Material::emission, all, not_negative, Slot::emission},
      {"emission_sides", &Material::emits_from_back, all},
      {"opacity", &Material::opacity, all, zero_to_one, Slot::opacity, 3},
      {"alpha_cutoff", &Material::alpha_cutoff, all, zero_to_one, {}, {}, not_negative},
      {"one_sided", &Material::one_sided, all},
      {"backface_culling", &Material::backface_culling, all},
      {"camera_only", &Material::camera_only, all},
      {"sheen_color", &Material::sheen_color, principled, zero_to_one, Slot::sheen_color},
      {"sheen_roughness", &Material::sheen_roughness, principled, zero_to_one, Slot::sheen_roughness, 3},
      {"iridescence", &Material::iridescence, principled, zero_to_one, Slot::iridescence, 0},
      {"iridescence_ior", &Material::iridescence_ior, principled, Range{1, 10}},
      {"iridescence_thickness", &Material::iridescence_thickness, principled, nanometres, Slot::iridescence_thickness,
       1},
      {"iridescence_thickness_min", &Material::iridescence_thickness_min, principled, nanometres},
      {"dispersion", &Material::dispersion, principled, Range{0, 1000}},
      {"diffuse_transmission", &Material::diffuse_transmission, principled, zero_to_one, Slot::diffuse_transmission, 3},
      {"diffuse_transmission_color", &Material::diffuse_transmission_color, principled, zero_to_one,
       Slot::diffuse_transmission_color},
      {"medium.density", &Material::medium_density, glass | principled | clear, not_negative},
      {"medium.albedo", &Material::medium_albedo, glass | principled | clear, zero_to_one},
      {"medium.anisotropy", &Material::medium_anisotropy, glass | principled | clear, Range{-0.99, 0.99}},
  });
}();

/// Calls `visit` with the material's value of the member, if there is such a member.
void visit_member(MaybeConst<Material> auto& material, const MaterialMember& member, auto&& visit) {
  std::visit(
      [&](auto pointer) {
        if constexpr (std::is_member_pointer_v<decltype(pointer)>) visit(material.*pointer);
      },
      member);
}

/// A member that has two rows is visited twice.
void for_each_member(MaybeConst<Material> auto& material, auto&& visit) {
  visit(material.name);
  visit(material.type);
  for (const MaterialParameter& parameter : material_parameters) visit_member(material, parameter.member, visit);
  visit(material.textures);
}

constexpr bool is_first_row_of_a_member(const MaterialParameter& row) {
  return row.member.index() > 0 &&
         &row == std::ranges::find(material_parameters, row.member, &MaterialParameter::member);
}
static_assert(member_count<Material>() == 3 + std::ranges::count_if(material_parameters, is_first_row_of_a_member),
              "every member of Material but its name, type and textures needs a row in material_parameters");

}  // namespace cutrace
