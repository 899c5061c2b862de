#include "host/import/scene_file/writing.h"

#include <fmt/ranges.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "host/import/scene_file/settings.h"
#include "host/system/fail.h"

namespace cutrace::scene_file {
namespace {

std::string_view name_of(auto value, Names names) { return names.begin()[static_cast<std::size_t>(value)]; }

template <class T>
std::string keyed_text(const Keyed<T>& value, double scale) {
  if (!value.animated()) return to_text(value.at(0), scale);
  std::vector<std::string> keys;
  for (const Key<T>& key : value.keys()) keys.push_back(fmt::format("[{}, {}]", key.time, to_text(key.value, scale)));
  return fmt::format(R"({{"keys": [{}], "ease": "{}"}})", fmt::join(keys, ", "), name_of(value.ease(), ease_names));
}

}  // namespace

std::string to_text(double number, double scale) {
  const double step = std::pow(10, std::floor(std::log10(scale)) - 6);
  return fmt::format("{:.15g}", std::round(number / step) * step + 0.0);  // Adding 0 turns -0 into 0.
}

std::string to_text(const glm::dvec2& vector, double scale) {
  return fmt::format("[{}, {}]", to_text(vector.x, scale), to_text(vector.y, scale));
}

std::string to_text(const glm::dvec3& vector, double scale) {
  return fmt::format("[{}, {}, {}]", to_text(vector.x, scale), to_text(vector.y, scale), to_text(vector.z, scale));
}

std::string to_text(const Number& number, double scale) { return keyed_text(number, scale); }

std::string to_text(const Vector& vector, double scale) { return keyed_text(vector, scale); }

std::string to_text(const std::string& string) {
  try {
    return nlohmann::json(string).dump();
  } catch (const nlohmann::json::type_error&) {
    fail("{}: a scene file cannot hold this name, since it is not UTF-8", string);
  }
}

std::string to_text(Studio studio) { return to_text(std::string(name_of(studio, studio_names))); }

std::string to_text(const FilmSettings& film) {
  return fmt::format(
      R"({{"width": {}, "height": {}, "spp": {}, "max_bounces": {}, "filter": "{}", "exposure": {}, "tonemap": "{}"}})",
      film.width, film.height, film.spp, film.max_bounces, name_of(film.filter, filter_names), film.exposure,
      name_of(film.tonemap, tonemap_names));
}

std::string to_text(const Camera& camera, const std::string& parent_name) {
  const double distance = glm::distance(camera.position.at(0), camera.look_at.at(0));
  std::vector<std::string> members;
  const auto add = [&](std::string_view key, const auto& value, double scale) {
    members.push_back(fmt::format(R"("{}": {})", key, keyed_text(value, scale)));
  };
  add("position", camera.position, distance);
  add("look_at", camera.look_at, distance);
  add("up", camera.up, glm::length(camera.up.at(0)));
  camera.height ? add("height", *camera.height, camera.height->at(0)) : add("fov", camera.fov, camera.fov.at(0));
  if (camera.aperture.at(0) > 0) add("aperture", camera.aperture, camera.aperture.at(0));
  if (camera.focus_distance) add("focus_distance", *camera.focus_distance, camera.focus_distance->at(0));
  if (camera.shift.animated() || camera.shift.at(0) != glm::dvec2(0)) add("shift", camera.shift, 1);
  if (!parent_name.empty()) members.push_back(R"("parent": )" + to_text(parent_name));
  return fmt::format("{{{}}}", fmt::join(members, ", "));
}

}  // namespace cutrace::scene_file
