#include "host/render/scene_fingerprint.h"

#include "host/scene/members.h"
#include "host/system/fingerprint.h"

namespace cutrace {
namespace {

/// The material parameters that always count, in the order in which stored checkpoints hashed them.
/// This list never changes: a later parameter counts only where it differs from its default.
constexpr auto first_members = std::to_array<MaterialMember>({&Material::color,
                                                              &Material::roughness,
                                                              &Material::ior,
                                                              &Material::emission,
                                                              &Material::emits_from_back,
                                                              &Material::opacity,
                                                              &Material::alpha_cutoff,
                                                              &Material::one_sided,
                                                              &Material::spread,
                                                              &Material::axis,
                                                              &Material::metallic,
                                                              &Material::specular,
                                                              &Material::specular_color,
                                                              &Material::transmission,
                                                              &Material::thin,
                                                              &Material::attenuation_color,
                                                              &Material::attenuation_distance,
                                                              &Material::clearcoat,
                                                              &Material::clearcoat_roughness,
                                                              &Material::anisotropy,
                                                              &Material::anisotropy_rotation,
                                                              &Material::unlit});

/// Numbers, and glm's vectors and matrices of them.
template <class T>
constexpr bool is_plain = std::is_scalar_v<T> || requires { typename T::length_type; };

void add_material(Fingerprint& hash, const Material& material);

template <class T>
void add_value(Fingerprint& hash, const T& value) {
  const auto add = [&](const auto&... parts) { (add_value(hash, parts), ...); };
  if constexpr (is_plain<T>) {
    hash.add_bytes({reinterpret_cast<const char*>(&value), sizeof value});
  } else if constexpr (is_instance<T, std::vector>) {
    add(value.size());
    if constexpr (is_plain<typename T::value_type>) {
      hash.add_bytes({reinterpret_cast<const char*>(value.data()), value.size() * sizeof value[0]});
    } else {
      std::ranges::for_each(value, add);
    }
  } else if constexpr (is_instance<T, Keyed>) {
    add(value.keys().size(), value.ease());
    if (!value.animated()) add(value.at(0));
    for (const auto& key : value.keys()) add(key.time, key.value);
  } else if constexpr (is_instance<T, std::optional>) {
    add(value.has_value());
    if (value) add(*value);
  } else if constexpr (is_instance<T, std::variant>) {
    add(value.index());
    std::visit(add, value);
  } else if constexpr (std::is_same_v<T, Material>) {
    add_material(hash, value);
  } else if constexpr (std::is_same_v<T, Object>) {
    const auto& [shape, transform, parent, material, id] = value;
    add(shape, transform, parent, material);
  } else if constexpr (!std::is_same_v<T, std::string> && !std::is_empty_v<T>) {
    for_each_member(value, add);
  }
}

Fingerprint& add_member(Fingerprint& hash, const Material& material, const MaterialMember& member) {
  visit_member(material, member, [&](const auto& value) { add_value(hash, value); });
  return hash;
}

void add_material(Fingerprint& hash, const Material& material) {
  static const Material defaults;
  hash.add(material.type);
  for (const MaterialMember& member : first_members) add_member(hash, material, member);
  for (int slot = 0; slot < slot_count; ++slot) {
    if (material.textures[slot].bitmap >= 0) add_value(hash.add(slot), material.textures[slot]);
  }
  for (const MaterialParameter& parameter : material_parameters) {
    if (std::ranges::count(first_members, parameter.member) > 0) continue;
    Fingerprint own;
    Fingerprint usual;
    if (add_member(own, material, parameter.member).value() == add_member(usual, defaults, parameter.member).value())
      continue;
    hash.add_bytes(parameter.name).add(own.value());
  }
}

}  // namespace

std::uint64_t scene_fingerprint(const Scene& scene, double time) {
  const auto& [film, camera, environment, animation, objects, materials, meshes, bitmaps, warnings, repairs, sources] =
      scene;
  Fingerprint hash;
  const auto add = [&](const auto&... parts) { (add_value(hash, parts), ...); };
  add(time, camera, environment, animation, objects, materials, meshes, bitmaps);
  return hash.value();
}

}  // namespace cutrace
