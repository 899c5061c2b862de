// Lighting that can change from one view to the next, with no new build of the scene.
#pragma once

#include <memory>
#include <variant>
#include <vector>

#include "cutrace/scene.h"

namespace cutrace {

struct BakedSky;

/// An environment that is ready to be sampled. Copies share it, and a context uploads it only once.
class PreparedSky {
 public:
  /// Takes the values that the environment has at a time. Throws Error.
  explicit PreparedSky(const Environment& environment, double seconds = 0);
  /// A black sky.
  PreparedSky() : PreparedSky(Environment()) {}

  /// The memory that it takes, on the host and on each GPU.
  [[nodiscard]] std::size_t bytes() const;

  /// For the project's own code.
  [[nodiscard]] const std::shared_ptr<const BakedSky>& baked() const { return baked_; }

 private:
  std::shared_ptr<const BakedSky> baked_;
};

/// A glowing ball, or with no radius a point.
struct SphereLamp {
  glm::dvec3 position{0};
  glm::dvec3 intensity{1};
  double radius = 0;
};

/// A parallelogram that shines toward u x v.
struct QuadLamp {
  glm::dvec3 corner{0};
  glm::dvec3 u{1, 0, 0};
  glm::dvec3 v{0, 1, 0};
  glm::dvec3 radiance{1};
};

/// The camera does not see a lamp, and it casts no shadow.
using Lamp = std::variant<SphereLamp, QuadLamp>;

inline constexpr std::size_t max_view_lamps = 4;

struct ViewLighting {
  PreparedSky sky;          ///< It takes the place of the scene's environment.
  double rotate = 0;        ///< Turns a sky image further, in degrees about +Y.
  std::vector<Lamp> lamps;  ///< They shine beside the scene's own lights. There may be `max_view_lamps`.
};

}  // namespace cutrace
