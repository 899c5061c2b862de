#include "host/job/inputs.h"

#include <algorithm>

#include "host/import/image_file.h"
#include "host/import/staging/staging.h"
#include "host/import/words.h"
#include "host/system/usage_error.h"

namespace cutrace {
namespace {

bool is_black(const Color& color) { return !color.animated() && color.at(0) == glm::dvec3(0); }

Number shifted(const Number& number, double step) {
  if (!number.animated()) return number.at(0) + step;
  std::vector keys(number.keys().begin(), number.keys().end());
  for (Key<double>& key : keys) key.value += step;
  return {std::move(keys), number.ease()};
}

bool has_light(const Scene& scene) {
  const auto is_lamp = [](const Object& object) {
    const Shape& shape = object.shape;
    return holds_alternative<PointLight>(shape) || holds_alternative<SpotLight>(shape) || holds_alternative<Sun>(shape);
  };
  const auto emissive = [](const Material& material) { return material.unlit || !is_black(material.emission); };
  const auto* sky = std::get_if<ConstantSky>(&scene.environment);
  return sky == nullptr || !is_black(sky->color) || std::ranges::any_of(scene.objects, is_lamp) ||
         std::ranges::any_of(scene.materials, emissive);
}

}  // namespace

FilmSettings FilmOverrides::applied_to(FilmSettings film) const {
  const glm::ivec2 sides = size.value_or(glm::ivec2(film.width, film.height));
  film.width = sides.x;
  film.height = sides.y;
  film.spp = spp.value_or(film.spp);
  film.max_bounces = max_bounces.value_or(film.max_bounces);
  film.max_bounces_chosen |= max_bounces.has_value();
  film.filter = filter.value_or(film.filter);
  film.exposure = exposure.value_or(film.exposure);
  film.tonemap = tonemap.value_or(film.tonemap);
  return film;
}

Environment load_environment(const EnvironmentChoice& choice, std::vector<std::string>* warnings) {
  if (const auto* radiance = std::get_if<glm::dvec3>(&choice)) return ConstantSky{*radiance};
  const auto& file = std::get<std::filesystem::path>(choice);
  return ImageSky{warnings != nullptr ? load_sky_image(file, *warnings) : load_image(file)};
}

bool is_scene_file(const std::filesystem::path& file) {
  const std::string ending = lower_case(file.extension().native());
  return ending == ".json" || ending == ".jsonc";
}

bool Inputs::has_scene_file() const { return std::ranges::any_of(files, is_scene_file); }

void Inputs::check() const {
  if (has_scene_file() && files.size() > 1)
    fail_usage("a scene file must be the only input, but there are {} and {}", files[0].string(), files[1].string());
}

Scene load_inputs(const Inputs& inputs, StagingRecord* record) {
  inputs.check();
  std::optional<Environment> environment;
  std::vector<std::string> sky_warnings;
  if (inputs.environment) environment = load_environment(*inputs.environment, &sky_warnings);
  Scene scene;
  if (inputs.has_scene_file()) {
    scene = load_scene(inputs.files.front(), inputs.staging.root, inputs.staging.two_sided);
    scene.film = inputs.film.applied_to(scene.film);
    if (environment) scene.environment = std::move(*environment);
  } else {
    Staging staging = inputs.staging;
    staging.film = inputs.film.applied_to(staging.film);
    staging.environment = std::move(environment);
    scene = record != nullptr ? stage_models(inputs.files, staging, *record) : load_models(inputs.files, staging);
  }
  if (auto* sky = std::get_if<ImageSky>(&scene.environment); sky != nullptr && inputs.environment_rotate != 0)
    sky->rotate = shifted(sky->rotate, inputs.environment_rotate);
  std::ranges::move(sky_warnings, std::back_inserter(scene.warnings));
  if (!has_light(scene)) {
    scene.warnings.push_back(
        inputs.files.front().string() +
        ": nothing gives light, so the picture is black: add an environment, a light or an emission");
  }
  scene.sources.insert(scene.sources.end(), inputs.files.begin(), inputs.files.end());
  if (const auto* image = inputs.environment ? std::get_if<std::filesystem::path>(&*inputs.environment) : nullptr) {
    scene.sources.push_back(*image);
  }
  return scene;
}

}  // namespace cutrace
