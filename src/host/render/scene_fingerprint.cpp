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

class SceneHasher {
 public:
  Fingerprint hash;

  template <class... Values>
  void all(const Values&... values) {
    (one(values), ...);
  }

 private:
  /// Numbers, and glm's vectors of them.
  template <class T>
  static constexpr bool plain = std::is_scalar_v<T> || requires { typename T::length_type; };

  template <class T>
  void bytes(const T* values, std::size_t count) {
    hash.add_bytes({reinterpret_cast<const char*>(values), count * sizeof(T)});
  }

  template <class T>
    requires plain<T>
  void one(const T& value) {
    bytes(&value, 1);
  }

  template <class T>
  void one(const std::vector<T>& values) {
    one(values.size());
    if constexpr (plain<T>) {
      bytes(values.data(), values.size());
    } else {
      for (const T& value : values) one(value);
    }
  }

  template <class T>
  void one(const Keyed<T>& keyed) {
    all(keyed.keys().size(), keyed.ease());
    if (!keyed.animated()) one(keyed.at(0));
    for (const auto& [time, value] : keyed.keys()) all(time, value);
  }

  template <class T>
  void one(const std::optional<T>& value) {
    one(value.has_value());
    if (value) one(*value);
  }

  template <class... T>
  void one(const std::variant<T...>& value) {
    one(value.index());
    std::visit([this](const auto& held) { this->one(held); }, value);
  }

  template <HasMembers T>
  void one(const T& value) {
    for_each_member(value, [this](const auto& member) { this->one(member); });
  }

  void one(const Group& /*group*/) {}
  void one(const std::string& /*name*/) {}

  void one(const Object& object) {
    const auto& [shape, transform, parent, material, id] = object;
    all(shape, transform, parent, material);
  }

  void one(const Material& material) {
    one(material.type);
    for (const MaterialMember& member : first_members) {
      visit_member(material, member, [this](const auto& value) { this->one(value); });
    }
    for (int slot = 0; slot < slot_count; ++slot) {
      if (material.textures[slot].bitmap >= 0) all(slot, material.textures[slot]);
    }
    for (const MaterialParameter& parameter : material_parameters) {
      if (std::ranges::count(first_members, parameter.member) > 0) continue;
      const std::uint64_t value = hash_of(material, parameter.member);
      if (value != hash_of(default_material_, parameter.member)) hash.add_bytes(parameter.name).add(value);
    }
  }

  static std::uint64_t hash_of(const Material& material, const MaterialMember& member) {
    SceneHasher hasher;
    visit_member(material, member, [&](const auto& value) { hasher.one(value); });
    return hasher.hash.value();
  }

  static inline const Material default_material_;
};

}  // namespace

std::uint64_t scene_fingerprint(const Scene& scene, double time) {
  const auto& [film, camera, environment, animation, objects, materials, meshes, bitmaps, warnings, repairs, sources] =
      scene;
  SceneHasher hasher;
  hasher.all(time, camera, environment, animation, objects, materials, meshes, bitmaps);
  return hasher.hash.value();
}

}  // namespace cutrace
