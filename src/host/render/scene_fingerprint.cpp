#include "host/render/scene_fingerprint.h"

#include "host/scene/members.h"
#include "host/system/fingerprint.h"

namespace cutrace {
namespace {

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
    std::apply([this](const auto&... member) { this->all(member...); }, members(value));
  }

  void one(const Group& /*group*/) {}
  void one(const std::string& /*name*/) {}

  void one(const Object& object) {
    const auto& [shape, transform, parent, material, id] = object;
    all(shape, transform, parent, material);
  }

  void one(const std::array<Texture, slot_count>& textures) {
    for (int slot = 0; slot < slot_count; ++slot) {
      if (textures[slot].bitmap >= 0) all(slot, textures[slot]);
    }
  }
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
