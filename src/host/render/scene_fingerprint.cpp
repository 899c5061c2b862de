#include "host/render/scene_fingerprint.h"

#include "host/scene/members.h"
#include "host/system/fingerprint.h"

namespace cutrace {
namespace {

/// Numbers, glm's vectors and matrices of them, and the records that a deformation has for each vertex.
template <class T>
constexpr bool is_plain = std::is_scalar_v<T> || requires { typename T::length_type; } ||
                          std::is_same_v<T, Influence> || std::is_same_v<T, MorphOffset>;

struct SceneHash : Fingerprint {
  AnimatedValues* set_aside = nullptr;  // If set, animated values go here and not into the hash.
};

void add_material(SceneHash& hash, const Material& material);

/// Adds the value as the shutter opens, and the keys that shape it until the shutter closes.
template <class T>
void add_interval(Fingerprint& hash, const Keyed<T>& value, double open, double close) {
  const auto add = [&](const T& part) { hash.add_bytes({reinterpret_cast<const char*>(&part), sizeof part}); };
  add(value.at(open));
  const auto keys = value.keys();
  for (std::size_t i = 0; open < close && i + 1 < keys.size(); ++i) {
    if (keys[i].time > close || keys[i + 1].time <= open) continue;
    hash.add(value.ease(), keys[i].time, keys[i + 1].time);
    add(keys[i].value);
    add(keys[i + 1].value);
  }
}

template <class T>
void add_value(SceneHash& hash, const T& value) {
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
    if (value.animated() && hash.set_aside != nullptr) {
      hash.set_aside->emplace_back(
          [&value](Fingerprint& frame, double open, double close) { add_interval(frame, value, open, close); });
      return add(true);
    }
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
  } else if constexpr (std::is_same_v<T, Deformation>) {
    if (!value.empty()) for_each_member(value, add);
  } else if constexpr (std::is_same_v<T, Object>) {
    const auto& [shape, transform, parent, material, id, visible, casts_shadow, shadow_catcher] = value;
    add(shape, transform, parent, material);
    if (!visible || !casts_shadow) add(visible, casts_shadow);
    if (shadow_catcher) add(shadow_catcher);
  } else if constexpr (std::is_same_v<T, Camera>) {
    const auto& [position, look_at, up, fov, height, aperture, focus_distance, parent, shift] = value;
    add(position, look_at, up, fov, height, aperture, focus_distance, parent);
    if (shift.animated() || shift.at(0) != glm::dvec2(0)) add(shift);
  } else if constexpr (!std::is_same_v<T, std::string> && !std::is_empty_v<T>) {
    for_each_member(value, add);
  }
}

void add_material(SceneHash& hash, const Material& m) {
  // The table's first rows always count, in the order in which stored checkpoints hashed them. This never changes.
  constexpr std::size_t first_rows = 26;
  const auto add = [&](const auto&... parts) { (add_value(hash, parts), ...); };
  add(m.type, m.color, m.roughness, m.ior, m.emission, m.emits_from_back, m.opacity, m.alpha_cutoff, m.one_sided,
      m.spread, m.axis, m.metallic, m.specular, m.specular_color, m.transmission, m.thin, m.attenuation_color,
      m.attenuation_distance, m.clearcoat, m.clearcoat_roughness, m.anisotropy, m.anisotropy_rotation, m.unlit);
  for (int slot = 0; slot < slot_count; ++slot) {
    if (m.textures[slot].bitmap >= 0) add(slot, m.textures[slot]);
  }
  // A later parameter counts only where it differs from its default.
  for (const MaterialParameter& parameter : std::span(material_parameters).subspan(first_rows)) {
    const auto hash_in = [&](const Material& source) {
      SceneHash own;
      visit_member(source, parameter.member, [&](const auto& value) { add_value(own, value); });
      return own.value();
    };
    if (hash_in(m) == hash_in(Material{})) continue;
    hash.add_bytes(parameter.name);
    visit_member(m, parameter.member, add);
  }
}

}  // namespace

std::uint64_t scene_fingerprint(const Scene& scene, double time, AnimatedValues* set_aside) {
  const auto& [film, camera, environment, animation, objects, materials, meshes, bitmaps, warnings, repairs, sources,
               missing_sources, clips] = scene;
  SceneHash hash{.set_aside = set_aside};
  const auto add = [&](const auto&... parts) { (add_value(hash, parts), ...); };
  add(time, camera, environment, set_aside != nullptr ? Animation{0, animation.fps, animation.shutter} : animation);
  add(objects, materials, meshes, bitmaps.size());
  for (const Bitmap& named : bitmaps) {
    const Bitmap& bitmap = named.same_as < 0 ? named : bitmaps[named.same_as];
    add(bitmap.width, bitmap.height, bitmap.pixels);
    if (bitmap.format != TexelFormat::unorm8) add(bitmap.format, bitmap.wide_pixels);
  }
  return hash.value();
}

}  // namespace cutrace
