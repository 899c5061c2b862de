#include "host/job/dataset/frame_lighting.h"

#include <cmath>
#include <numbers>

#include "device/arithmetic.h"
#include "host/job/dataset/viewpoints.h"

namespace cutrace {
namespace {

constexpr double blender_world = 0.0509;

/// Drawn numbers are rounded before their use, so that their record is both short and exact.
template <class Value>
Value rounded(const Value& value) {
  return glm::round(value * 1e4) / 1e4;
}

SphereLamp blender_point(double watts, const glm::dvec3& position, double radius) {
  return {position, glm::dvec3(watts / (4 * std::numbers::pi)), radius};
}

/// A square that faces down.
QuadLamp blender_area(double watts, const glm::dvec3& center, double side) {
  return {center - glm::dvec3(side, side, 0) / 2.0,
          {0, side, 0},
          {side, 0, 0},
          glm::dvec3(watts / (std::numbers::pi * side * side))};
}

std::vector<Lamp> trellis_lamps() {
  return {blender_point(1000, {4, 1, 6}, 0), blender_area(10'000, {0, 0, 10}, 25),
          blender_area(1000, {0, 0, -10}, 0.25)};
}

std::vector<Lamp> zero123_lamps(Draws draws) {
  const double watts = draws.next({300, 600});
  const glm::dvec3 center{draws.next({-1, 1}), draws.next({-1, 1}), draws.next({0.5, 1.5})};
  return {blender_point(1000, {4.076, 1.005, 5.904}, 0.1), blender_area(watts, rounded(center), 100)};
}

/// The first lamp is the brightest, and stands within 70 degrees of the camera, so that no view is left dark.
std::vector<Lamp> random_lamps(Draws& draws, const glm::dvec3& toward_camera) {
  const device::Frame frame = device::make_frame(glm::vec3(toward_camera));
  std::vector<Lamp> lamps;
  for (const auto count = static_cast<std::size_t>(draws.next({1, 4})); lamps.size() < count;) {
    const bool key = lamps.empty();
    const double cosine = draws.next({key ? std::cos(glm::radians(70.0)) : -1, 1});
    const double azimuth = draws.next({0, 2 * std::numbers::pi});
    const glm::dvec3 local(glm::dvec2(std::cos(azimuth), std::sin(azimuth)) * std::sqrt(1 - cosine * cosine), cosine);
    const double distance = draws.next({3, 6});
    const double irradiance = draws.next(key ? Interval{1.5, 4} : Interval{0.3, 2});
    const double warmth = draws.next({-0.2, 0.2});
    const double radius = 0.05 * std::pow(20.0, draws.next());
    lamps.emplace_back(SphereLamp{rounded(glm::dvec3(frame.to_world(local)) * distance),
                                  rounded(glm::dvec3(1 + warmth, 1, 1 - warmth) * (irradiance * distance * distance)),
                                  rounded(radius)});
  }
  return lamps;
}

}  // namespace

bool LightingPlan::has_sky_image() const {
  return skies->choice() ? std::holds_alternative<std::filesystem::path>(*skies->choice())
                         : kind == LightingKind::studio;
}

bool LightingPlan::varies() const {
  return kind == LightingKind::random || !skies->folder_files().empty() ||
         (draws > 1 && (has_sky_image() || kind == LightingKind::zero123));
}

FrameLighting plan_lighting(const LightingPlan& plan, std::string_view name, int frame, const glm::dvec3& toward_camera,
                            std::uint64_t seed) {
  Draws draws(name, frame, Draw::lighting, seed);
  const std::vector<std::filesystem::path>& files = plan.skies->folder_files();
  FrameLighting lighting{plan.skies->choice(), plan.has_sky_image() ? plan.rotate : 0};
  if (!files.empty()) lighting.sky = files[static_cast<std::size_t>(draws.next() * files.size())];
  if (!files.empty() || (plan.draws > 1 && plan.has_sky_image()))
    lighting.rotate = rounded(plan.rotate + draws.next({0, 360}));
  if (plan.kind == LightingKind::studio) return lighting;

  const bool random = plan.kind == LightingKind::random;
  if (!lighting.sky) lighting.sky = glm::dvec3(random ? rounded(draws.next({0.03, 0.3})) : blender_world);
  if (random) lighting.lamps = random_lamps(draws, toward_camera);
  if (plan.kind == LightingKind::trellis) lighting.lamps = trellis_lamps();
  // All the cameras of a model share these draws.
  if (plan.kind == LightingKind::zero123)
    lighting.lamps = zero123_lamps({name, -1 - frame % plan.draws, Draw::lighting, seed});
  return lighting;
}

ViewLighting view_lighting(const FrameLighting& lighting, SkyLibrary& skies) {
  ViewLighting turned{skies.prepared(lighting.sky), lighting.rotate, lighting.lamps};
  for (Lamp& lamp : turned.lamps) {
    if (auto* ball = std::get_if<SphereLamp>(&lamp)) ball->position = to_y_up(ball->position);
    if (auto* quad = std::get_if<QuadLamp>(&lamp))
      *quad = {to_y_up(quad->corner), to_y_up(quad->u), to_y_up(quad->v), quad->radiance};
  }
  return turned;
}

}  // namespace cutrace
