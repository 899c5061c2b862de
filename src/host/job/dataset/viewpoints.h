// Where the cameras of a data set stand. A data set is +Z up, and the renderer +Y up.
#pragma once

#include <cstdint>
#include <glm/glm.hpp>
#include <optional>
#include <string_view>
#include <vector>

#include "cutrace/context.h"

namespace cutrace {

inline constexpr int most_views = 100'000;

template <class Vector3>
Vector3 to_z_up(const Vector3& v) {
  return {v.x, 0 - v.z, v.y};  // Zero stays +0.
}

struct Viewpoint {
  glm::dmat4 to_world{1};  ///< The camera looks along its -Z, with its +Y up.
  double angle_x = 0;      ///< The full horizontal angle, in radians.
};

struct Interval {
  double least = 0;
  double most = 0;

  [[nodiscard]] double at(double fraction) const { return least + (most - least) * fraction; }
};

enum class ViewLayout : std::uint8_t { sphere, ring };

/// Angles are in degrees.
struct ViewPlan {
  int count = 24;
  ViewLayout layout = ViewLayout::sphere;
  std::optional<Interval> elevation;  ///< By default all of the sphere, or 20 for a ring.
  std::optional<Interval> distance;   ///< By default the nearest from which any model is whole in view.
  Interval fov{40, 40};               ///< Vertical.
  bool random_turn = false;           ///< Each model's cameras are turned about +Z by an angle of its own.
  std::vector<Viewpoint> given;       ///< If there are any, they replace all the above but the count.
};

/// What is drawn from a range depends only on the model's name and the view's number.
std::vector<Viewpoint> plan_viewpoints(const ViewPlan& plan, std::string_view name, double aspect);

/// The renderer's views. The noise of each depends only on the model's name and the view's number.
std::vector<View> views_from(const std::vector<Viewpoint>& viewpoints, std::string_view name, double aspect);

}  // namespace cutrace
