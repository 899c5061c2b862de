#include "host/job/inputs.h"

#include <algorithm>

#include "host/import/words.h"
#include "host/system/usage_error.h"

namespace cutrace {

FilmSettings FilmOverrides::applied_to(FilmSettings film) const {
  const glm::ivec2 sides = size.value_or(glm::ivec2(film.width, film.height));
  film.width = sides.x;
  film.height = sides.y;
  film.spp = spp.value_or(film.spp);
  film.max_bounces = max_bounces.value_or(film.max_bounces);
  film.filter = filter.value_or(film.filter);
  film.exposure = exposure.value_or(film.exposure);
  film.tonemap = tonemap.value_or(film.tonemap);
  return film;
}

Environment load_environment(const EnvironmentChoice& choice) {
  if (const auto* radiance = std::get_if<glm::dvec3>(&choice)) return ConstantSky{*radiance};
  return ImageSky{load_image(std::get<std::filesystem::path>(choice))};
}

bool Inputs::has_scene_file() const {
  return std::ranges::any_of(files, [](const std::filesystem::path& file) {
    const std::string ending = lower_case(file.extension().native());
    return ending == ".json" || ending == ".jsonc";
  });
}

Scene load_inputs(const Inputs& inputs) {
  if (inputs.has_scene_file() && inputs.files.size() > 1) {
    fail_usage("a scene file must be the only input, but there are {} and {}", inputs.files[0].string(),
               inputs.files[1].string());
  }
  std::optional<Environment> environment;
  if (inputs.environment) environment = load_environment(*inputs.environment);
  Scene scene;
  if (inputs.has_scene_file()) {
    scene = load_scene(inputs.files.front());
    scene.film = inputs.film.applied_to(scene.film);
    if (environment) scene.environment = std::move(*environment);
  } else {
    Staging staging = inputs.staging;
    staging.film = inputs.film.applied_to(staging.film);
    staging.environment = std::move(environment);
    scene = load_models(inputs.files, staging);
  }
  scene.sources.insert(scene.sources.end(), inputs.files.begin(), inputs.files.end());
  if (const auto* image = inputs.environment ? std::get_if<std::filesystem::path>(&*inputs.environment) : nullptr) {
    scene.sources.push_back(*image);
  }
  return scene;
}

}  // namespace cutrace
