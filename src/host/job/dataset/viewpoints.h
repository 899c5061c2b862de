// Where the cameras of a data set stand. A data set is +Z up, and the renderer +Y up.
#pragma once

#include <cstdint>
#include <glm/glm.hpp>
#include <optional>
#include <string_view>
#include <vector>

#include "cutrace/context.h"
#include "host/job/dataset/draws.h"

namespace cutrace {

inline constexpr int most_views = 100'000;

template <class Vector3>
Vector3 to_z_up(const Vector3& v) {
  return {v.x, 0 - v.z, v.y};  // Zero stays +0.
}

template <class Vector3>
Vector3 to_y_up(const Vector3& v) {
  return {v.x, v.z, 0 - v.y};
}

inline glm::dmat4 to_y_up(glm::dmat4 to_world) {
  for (int i = 0; i < 4; ++i) to_world[i] = {to_y_up(glm::dvec3(to_world[i])), to_world[i].w};
  return to_world;
}

struct Viewpoint {
  glm::dmat4 to_world{1};              ///< The camera looks along its -Z, with its +Y up.
  double angle_x = 0;                  ///< The full horizontal angle, in radians, that it would have with no shift.
  std::optional<double> ortho_height;  ///< If set, the view is orthographic and has no angle.
  glm::dvec2 shift{0};                 ///< As in View.
  double pixel_aspect = 1;             ///< As in View.
  double time = 0;                     ///< Seconds into the model's clip.
};

enum class ViewLayout : std::uint8_t { sphere, ring, random, axes, hammersley };

inline constexpr int axis_views = 6;

/// Angles are in degrees.
struct ViewPlan {
  int count = 24;
  ViewLayout layout = ViewLayout::sphere;
  std::optional<Interval> elevation;  ///< By default all of the sphere, or 20 for a ring.
  std::optional<Interval> distance;   ///< By default the nearest from which any model is whole in view.
  Interval fov{40, 40};               ///< Vertical.
  bool random_turn = false;           ///< Each model's cameras are turned about +Z by an angle of its own.
  std::optional<double> ortho_height;
  std::vector<Viewpoint> given;  ///< If there are any, they replace all the above but the count.
  std::optional<double> time;    ///< That of every view. By default a given view has its own, and any other 0.
  bool animate = false;          ///< The views are spread evenly over the model's clip.
};

/// The time of each view, for a model whose clip is so long.
std::vector<double> view_times(const ViewPlan& plan, double duration);

/// What is drawn depends only on the model's name, the view's number and, for a layout that is random, the seed.
std::vector<Viewpoint> plan_viewpoints(const ViewPlan& plan, std::string_view name, double aspect, std::uint64_t seed,
                                       double duration);

/// The greatest distance from the origin that any of the plan's cameras can have.
double farthest_camera(const ViewPlan& plan, double aspect);

/// The renderer's view. Its noise depends only on the model's name and the frame's number.
View view_from(const Viewpoint& viewpoint, std::string_view name, int frame, double aspect);

}  // namespace cutrace
