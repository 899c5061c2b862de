#pragma once

#include "cutrace/image.h"
#include "cutrace/records/film_options.h"
#include "cutrace/records/work.h"

namespace cutrace {

/// Which outputs are wanted beside the colour.
struct AovSet {
  bool depth = false;
  bool normal = false;
  bool albedo = false;
  bool id = false;
  bool metallic = false;
  bool roughness = false;
  bool emission = false;
  bool position = false;

  [[nodiscard]] bool any() const { return *this != AovSet{}; }
  bool operator==(const AovSet&) const = default;
};

/// What a render gives.
struct Picture {
  Image color;               ///< Exposure and the tone curve are not applied.
  bool transparent = false;  ///< If not, every alpha is 1.
  double exposure = 0;       ///< Formats that are made for a screen apply this and the tone curve.
  Tonemap tonemap = Tonemap::neutral;
  AovSet aov_set;
  Raster<Aovs> aovs;  ///< Only the members named in `aov_set` have a meaning.
};

}  // namespace cutrace
