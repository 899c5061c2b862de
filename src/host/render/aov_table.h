// The one table of AOVs. Options, files and arrays all follow it.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstring>
#include <string_view>

#include "cutrace/picture.h"

namespace cutrace {

/// What an AOV's numbers stand for, which decides how few bits may hold them.
enum class AovQuantity : std::uint8_t { distance, point, direction, fraction, radiance, integer };

struct AovKind {
  std::string_view name;
  bool AovSet::* wanted;
  std::size_t offset;  ///< Of its first number in Aovs.
  AovQuantity quantity;
  std::array<const char*, 3> layers;  ///< Its channels beside the colour in an EXR.

  [[nodiscard]] constexpr int channels() const { return layers[1] != nullptr ? 3 : 1; }

  /// Whether it is averaged over the pixel. The others are taken at its centre.
  [[nodiscard]] constexpr bool averaged() const {
    using enum AovQuantity;
    return quantity == direction || quantity == fraction || quantity == radiance;
  }

  /// An id is given as a float too, since many readers take no integer channel.
  [[nodiscard]] float value(const Aovs& pixel, int channel) const {
    if (quantity == AovQuantity::integer) return static_cast<float>(pixel.id);
    float number = 0;
    std::memcpy(&number, reinterpret_cast<const char*>(&pixel) + offset + channel * sizeof number, sizeof number);
    return number;
  }
};

inline constexpr auto aov_kinds = [] {
  using enum AovQuantity;
  return std::to_array<AovKind>({
      {"depth", &AovSet::depth, offsetof(Aovs, depth), distance, {"Z"}},
      {"normal", &AovSet::normal, offsetof(Aovs, normal), direction, {"normal.X", "normal.Y", "normal.Z"}},
      {"albedo", &AovSet::albedo, offsetof(Aovs, albedo), fraction, {"albedo.R", "albedo.G", "albedo.B"}},
      {"id", &AovSet::id, offsetof(Aovs, id), integer, {"id"}},
      {"metallic", &AovSet::metallic, offsetof(Aovs, metallic), fraction, {"metallic"}},
      {"roughness", &AovSet::roughness, offsetof(Aovs, roughness), fraction, {"roughness"}},
      {"emission", &AovSet::emission, offsetof(Aovs, emission), radiance, {"emission.R", "emission.G", "emission.B"}},
      {"position", &AovSet::position, offsetof(Aovs, position), point, {"position.X", "position.Y", "position.Z"}},
  });
}();
static_assert(aov_kinds.size() == sizeof(AovSet), "every member of AovSet needs a row");

inline bool any_averaged(const AovSet& aovs) {
  return std::ranges::any_of(aov_kinds, [&](const AovKind& kind) { return aovs.*kind.wanted && kind.averaged(); });
}

}  // namespace cutrace
