#include "host/job/dataset/viewpoints.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "host/system/fingerprint.h"

namespace cutrace {
namespace {

enum class Draw : std::uint8_t { noise, turn, elevation, distance, fov };

std::uint64_t draw_bits(std::string_view name, int view, Draw purpose) {
  return Fingerprint().add_bytes(name).add(view, purpose).value();
}

double draw_fraction(std::string_view name, int view, Draw purpose) {
  return static_cast<double>(draw_bits(name, view, purpose) >> 11) * 0x1p-53;
}

/// Azimuth and elevation, in radians. The sphere's are a Fibonacci spiral, from the top down.
glm::dvec2 camera_angles(const ViewPlan& plan, std::string_view name, int view) {
  const bool ring = plan.layout == ViewLayout::ring;
  const double turns = (ring ? 1.0 * view / plan.count : view * (2 - std::numbers::phi)) +
                       (plan.random_turn ? draw_fraction(name, 0, Draw::turn) : 0);
  const Interval band = plan.elevation.value_or(ring ? Interval{20, 20} : Interval{-90, 90});
  const Interval heights{std::sin(glm::radians(band.least)), std::sin(glm::radians(band.most))};
  return {2 * std::numbers::pi * turns, ring ? glm::radians(band.at(draw_fraction(name, view, Draw::elevation)))
                                             : std::asin(heights.at(1 - (view + 0.5) / plan.count))};
}

Viewpoint plan_viewpoint(const ViewPlan& plan, std::string_view name, int view, double aspect) {
  constexpr double cube_radius = std::numbers::sqrt3 / 2;
  const double half_height = std::tan(glm::radians(plan.fov.at(draw_fraction(name, view, Draw::fov))) / 2);
  const double distance = plan.distance ? plan.distance->at(draw_fraction(name, view, Draw::distance))
                                        : cube_radius / std::sin(std::atan(half_height * std::min(aspect, 1.0)));
  // At an azimuth of 0 the camera is on the -Y side, where a model's front is.
  const glm::dvec2 angles = camera_angles(plan, name, view);
  const glm::dvec3 right(std::cos(angles.x), std::sin(angles.x), 0);
  const glm::dvec3 back(right.y * std::cos(angles.y), -right.x * std::cos(angles.y), std::sin(angles.y));
  glm::dmat4 to_world(glm::dmat3(right, glm::cross(back, right), back));
  to_world[3] = glm::dvec4(back * distance, 1);
  return {to_world, 2 * std::atan(half_height * aspect)};
}

}  // namespace

std::vector<Viewpoint> plan_viewpoints(const ViewPlan& plan, std::string_view name, double aspect) {
  std::vector<Viewpoint> viewpoints = plan.given;
  for (int view = static_cast<int>(viewpoints.size()); view < plan.count; ++view) {
    viewpoints.push_back(plan_viewpoint(plan, name, view, aspect));
  }
  return viewpoints;
}

std::vector<View> views_from(const std::vector<Viewpoint>& viewpoints, std::string_view name, double aspect) {
  const glm::dmat4 to_y_up(glm::dmat3(1, 0, 0, 0, 0, -1, 0, 1, 0));
  std::vector<View> views;
  views.reserve(viewpoints.size());
  for (const auto& [to_world, angle_x] : viewpoints) {
    views.push_back({.to_world = to_y_up * to_world,
                     .fov = glm::degrees(2 * std::atan(std::tan(angle_x / 2) / aspect)),
                     .stream = draw_bits(name, static_cast<int>(views.size()), Draw::noise)});
  }
  return views;
}

}  // namespace cutrace
