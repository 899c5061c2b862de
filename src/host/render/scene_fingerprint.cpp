#include "host/render/scene_fingerprint.h"

#include "host/system/fingerprint.h"

namespace cutrace {
namespace {

/// Structs are taken apart by structured bindings, which stop compiling when one gains a member.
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

  template <class Pixel>
  void one(const Raster<Pixel>& raster) {
    all(raster.width, raster.height, raster.pixels);
  }

  // clang-format off
  void one(const Group& /*group*/) {}
  void one(const Sphere& x) { const auto& [a, b] = x; all(a, b); }
  void one(const Quad& x) { const auto& [a, b, c] = x; all(a, b, c); }
  void one(const Box& x) { const auto& [a, b] = x; all(a, b); }
  void one(const MeshInstance& x) { const auto& [a] = x; all(a); }
  void one(const PointLight& x) { const auto& [a, b, c] = x; all(a, b, c); }
  void one(const SpotLight& x) { const auto& [a, b, c, d] = x; all(a, b, c, d); }
  void one(const Sun& x) { const auto& [a, b, c] = x; all(a, b, c); }
  void one(const Transform& x) { const auto& [a, b, c, d] = x; all(a, b, c, d); }
  void one(const Object& x) { const auto& [a, b, c, d, id] = x; all(a, b, c, d); }
  void one(const ConstantSky& x) { const auto& [a] = x; all(a); }
  void one(const GradientSky& x) { const auto& [a, b] = x; all(a, b); }
  void one(const PaletteSky& x) { const auto& [a, b, c, d, e] = x; all(a, b, c, d, e); }
  void one(const ImageSky& x) { const auto& [a, b, c] = x; all(a, b, c); }
  void one(const Animation& x) { const auto& [a, b, c] = x; all(a, b, c); }
  void one(const Camera& x) { const auto& [a, b, c, d, e, f, g, h] = x; all(a, b, c, d, e, f, g, h); }
  void one(const Texture& x) { const auto& [a, b, c, d, e, f, g, h] = x; all(a, b, c, d, e, f, g, h); }
  void one(const Mesh& x) { const auto& [name, a, b, c, d, e, f, g, h, i] = x; all(a, b, c, d, e, f, g, h, i); }
  // clang-format on

  void one(const Material& material) {
    const auto& [name, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, textures] = material;
    all(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w);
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
