#include "host/import/staging/studio.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <glm/gtc/constants.hpp>

namespace cutrace {
namespace {

struct Softbox {
  glm::vec2 place;      ///< Degrees to the camera's right, and above the horizon.
  glm::vec2 half_size;  ///< Half of its width and of its height, at a distance of 1.
  glm::vec3 radiance;
};

struct StudioLayout {
  std::vector<Softbox> softboxes;
  float room_radiance = 0;
  float backdrop_top = 0;      ///< The elevation in radians by which the backdrop has faded into the room.
  bool has_back_wall = false;  ///< The backdrop also fills the view behind the model, up to about 40 degrees.
  double floor_albedo = 0;
};

/// No light is more than 32 times as bright as the mean, so a coarse grid samples the sky well.
StudioLayout layout_of(Studio studio) {
  // A key, a fill, a rim and a broad light overhead. Data sets and scene files use these, so they must not change.
  if (studio == Studio::grey) {
    return {.softboxes = {{{-50, 42}, {0.34F, 0.30F}, {7.6F, 7.4F, 7.1F}},
                          {{62, 27}, {0.26F, 0.28F}, {1.8F, 1.9F, 2.1F}},
                          {{152, 40}, {0.42F, 0.16F}, {3.0F, 3.1F, 3.3F}},
                          {{-170, 80}, {0.5F, 0.35F}, {0.9F, 0.95F, 1.05F}}},
            .room_radiance = 0.26F,
            .backdrop_top = 0.45F,
            .floor_albedo = 0.38};
  }
  // One broad key from the side gives shape with little noise, and the floor is its fill. Two strips give highlights
  // to dark things, and the dark room gives outlines to metal and glass.
  return {.softboxes = {{{-66, 49}, {0.56F, 0.45F}, glm::vec3(3.95F)},
                        {{60, 28}, {0.10F, 0.36F}, glm::vec3(0.8F)},
                        {{140, 40}, {0.12F, 0.36F}, glm::vec3(1.4F)}},
          .room_radiance = 0.06F,
          .backdrop_top = 0.16F,
          .has_back_wall = true,
          .floor_albedo = 0.92};
}

glm::vec3 direction_at(const glm::vec2& angles) {
  return {std::sin(angles.x) * std::cos(angles.y), std::sin(angles.y), std::cos(angles.x) * std::cos(angles.y)};
}

/// Rows that take a direction to the box's own plane, where the box extends from -1 to 1.
glm::mat3 frame_of(const Softbox& box) {
  const glm::vec3 axis = direction_at(glm::radians(box.place));
  const glm::vec3 across = glm::normalize(glm::cross(glm::vec3(0, 1, 0), axis));
  return glm::transpose(glm::mat3(across / box.half_size.x, glm::cross(axis, across) / box.half_size.y, axis));
}

float softbox_weight(const glm::vec3& local) {
  if (local.z <= 0) return 0;
  const glm::vec2 fade = 1.0F - glm::smoothstep(0.85F, 1.15F, glm::abs(glm::vec2(local)) / local.z);
  return fade.x * fade.y;
}

}  // namespace

double floor_albedo(Studio studio) { return layout_of(studio).floor_albedo; }

ImageSky studio_sky(Studio studio) {
  constexpr int width = 256;
  constexpr int height = width / 2;
  constexpr float step = glm::pi<float>() / height;
  const StudioLayout layout = layout_of(studio);
  std::vector<glm::mat3> frames(layout.softboxes.size());
  std::ranges::transform(layout.softboxes, frames.begin(), frame_of);

  // Until the end, alpha holds the backdrop's weight in a texel.
  Image image{width, height, std::vector<glm::vec4>(std::size_t{width} * height, glm::vec4(0, 0, 0, 1))};
  glm::vec4 on_floor(0);
  for (int y = 0; y < height / 2; ++y) {
    const float elevation = glm::half_pi<float>() - (static_cast<float>(y) + 0.5F) * step;
    for (int x = 0; x < width; ++x) {
      const glm::vec3 direction = direction_at({-(static_cast<float>(x) + 0.5F) * step, elevation});
      const float wall = layout.has_back_wall ? glm::smoothstep(0.55F, 0.76F, -direction.z) : 0;
      const float room = glm::smoothstep(0.02F, layout.backdrop_top, elevation) * (1 - wall);
      glm::vec3 radiance(room * layout.room_radiance);
      for (std::size_t i = 0; i < frames.size(); ++i)
        radiance += layout.softboxes[i].radiance * softbox_weight(frames[i] * direction);
      const glm::vec4 texel(radiance, 1 - room);
      image.pixels[y * width + x] = texel;
      on_floor += texel * (std::sin(2 * elevation) / 2 * std::sin(step) * step);
    }
  }
  // The backdrop lights the floor too: backdrop = albedo / pi (lights + its weight x backdrop).
  const glm::vec4 reflected = on_floor * static_cast<float>(layout.floor_albedo / glm::pi<double>());
  const glm::vec3 backdrop = glm::vec3(reflected) / (1 - reflected.w);
  for (glm::vec4& texel : image.pixels) texel = {glm::vec3(texel) + texel.w * backdrop, 1};
  return {.image = std::move(image)};
}

double dim_glaring_lights(const Bounds& bounds, const std::string& files, Scene& scene) {
  constexpr double bright = 3;
  std::vector<Color*> powers;
  double irradiance = 0;
  for (int i = 0; i < static_cast<int>(scene.objects.size()); ++i) {
    const auto add = [&](Color& power, double fraction) {
      powers.push_back(&power);
      irradiance += fraction * std::max({power.at(0).x, power.at(0).y, power.at(0).z});
    };
    if (auto* sun = std::get_if<Sun>(&scene.objects[i].shape)) add(sun->irradiance, 1);
    if (PointLight* bulb = bulb_of(scene.objects[i].shape)) {
      const double distance = std::max(glm::distance(glm::dvec3(world_matrix(scene, i, 0)[3]), bounds.center()),
                                       glm::distance(bounds.min, bounds.max) / 4);
      add(bulb->intensity, 1 / (distance * distance));
    }
  }
  if (irradiance <= bright) return 1;
  for (Color* power : powers) *power = power->at(0) * (bright / irradiance);
  const std::string note =
      fmt::format("{}: dimmed its lights {:.3g} times to suit the studio", files, irradiance / bright);
  scene.repairs.push_back(note);
  scene.warnings.push_back(note + "; with --environment they keep their strength");
  return bright / irradiance;
}

}  // namespace cutrace
