#include "host/job/dataset/viewpoints.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "device/arithmetic.h"

namespace cutrace {
namespace {

double draw_fraction(std::string_view name, int view, Draw purpose) {
  return to_fraction(draw_bits(name, view, purpose));
}

/// A view's turns about +Z, and the part of the band's area that lies below it.
glm::dvec2 sphere_point(const ViewPlan& plan, std::string_view name, int view, std::uint64_t seed) {
  // A Fibonacci spiral runs from the top down.
  if (plan.layout == ViewLayout::sphere) return {view * (2 - std::numbers::phi), 1 - (view + 0.5) / plan.count};
  Draws draws(name, plan.layout == ViewLayout::random ? view : 0, Draw::direction, seed);
  const glm::dvec2 drawn{draws.next(), draws.next()};
  if (plan.layout == ViewLayout::random) return drawn;
  // As in TRELLIS, each model shifts the Hammersley set, and a quarter of the set covers the lower half.
  const double rank = (view + drawn.y) / plan.count;
  return {device::reverse_bits(view) * 0x1p-32 + drawn.x, rank < 0.25 ? 2 * rank : (2 * rank + 1) / 3};
}

/// The azimuth in turns, and the elevation in radians.
glm::dvec2 camera_angles(const ViewPlan& plan, std::string_view name, int view, std::uint64_t seed) {
  if (plan.layout == ViewLayout::axes)
    return view < 4 ? glm::dvec2(view / 4.0, 0) : glm::dvec2(0, glm::radians(view == 4 ? 90.0 : -90.0));
  if (plan.layout == ViewLayout::ring) {
    const Interval band = plan.elevation.value_or(Interval{20, 20});
    return {1.0 * view / plan.count, glm::radians(band.at(draw_fraction(name, view, Draw::elevation)))};
  }
  const Interval band = plan.elevation.value_or(Interval{-90, 90});
  const Interval heights{std::sin(glm::radians(band.least)), std::sin(glm::radians(band.most))};
  const glm::dvec2 point = sphere_point(plan, name, view, seed);
  return {point.x, std::asin(heights.at(point.y))};
}

/// The nearest distance from which the unit cube is whole in view.
double fitting_distance(double fov, double aspect) {
  constexpr double cube_radius = std::numbers::sqrt3 / 2;
  return cube_radius / std::sin(std::atan(std::tan(glm::radians(fov) / 2) * std::min(aspect, 1.0)));
}

Viewpoint plan_viewpoint(const ViewPlan& plan, std::string_view name, int view, double aspect, std::uint64_t seed) {
  const double fov = plan.fov.at(draw_fraction(name, view, Draw::fov));
  const double distance =
      plan.distance ? plan.distance->at(draw_fraction(name, view, Draw::distance)) : fitting_distance(fov, aspect);
  // At an azimuth of 0 the camera is on the -Y side, where a model's front is.
  const glm::dvec2 angles = camera_angles(plan, name, view, seed);
  const double azimuth =
      2 * std::numbers::pi * (angles.x + (plan.random_turn ? draw_fraction(name, 0, Draw::turn) : 0));
  const glm::dvec3 right(std::cos(azimuth), std::sin(azimuth), 0);
  const glm::dvec3 back(right.y * std::cos(angles.y), -right.x * std::cos(angles.y), std::sin(angles.y));
  glm::dmat4 to_world(glm::dmat3(right, glm::cross(back, right), back));
  to_world[3] = glm::dvec4(back * distance, 1);
  return {to_world, 2 * std::atan(std::tan(glm::radians(fov) / 2) * aspect), plan.ortho_height};
}

}  // namespace

std::vector<double> view_times(const ViewPlan& plan, double duration) {
  std::vector<double> times(plan.count);
  for (int view = 0; view < plan.count; ++view) {
    times[view] = plan.animate ? duration * view / plan.count
                               : plan.time.value_or(plan.given.empty() ? 0 : plan.given[view].time);
  }
  return times;
}

std::vector<Viewpoint> plan_viewpoints(const ViewPlan& plan, std::string_view name, double aspect, std::uint64_t seed,
                                       double duration) {
  std::vector<Viewpoint> viewpoints = plan.given;
  for (int view = 0; const double time : view_times(plan, duration)) {
    if (plan.given.empty()) viewpoints.push_back(plan_viewpoint(plan, name, view, aspect, seed));
    viewpoints[view++].time = time;
  }
  return viewpoints;
}

double farthest_camera(const ViewPlan& plan, double aspect) {
  if (plan.given.empty()) return plan.distance ? plan.distance->most : fitting_distance(plan.fov.least, aspect);
  const auto distance = [](const Viewpoint& view) { return glm::length(glm::dvec3(view.to_world[3])); };
  return distance(std::ranges::max(plan.given, {}, distance));
}

View view_from(const Viewpoint& viewpoint, std::string_view name, int frame, double aspect) {
  return {.to_world = to_y_up(viewpoint.to_world),
          .fov = glm::degrees(2 * std::atan(std::tan(viewpoint.angle_x / 2) / aspect * viewpoint.pixel_aspect)),
          .height = viewpoint.ortho_height,
          .stream = draw_bits(name, frame, Draw::noise),
          .shift = viewpoint.shift,
          .pixel_aspect = viewpoint.pixel_aspect};
}

}  // namespace cutrace
