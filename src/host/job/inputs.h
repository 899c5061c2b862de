// From the files that a user names, and the options that change them, to a scene.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "cutrace/load.h"

namespace cutrace {

struct FilmOverrides {
  std::optional<glm::ivec2> size;
  std::optional<int> spp;
  std::optional<int> max_bounces;
  std::optional<Filter> filter;
  std::optional<double> exposure;
  std::optional<Tonemap> tonemap;

  [[nodiscard]] FilmSettings applied_to(FilmSettings film) const;
};

/// A constant radiance, or an image.
using EnvironmentChoice = std::variant<glm::dvec3, std::filesystem::path>;

/// What a user should hear about the image is added to `warnings`, unless that is null.
Environment load_environment(const EnvironmentChoice& choice, std::vector<std::string>* warnings = nullptr);

/// Whether the name ends as a scene file's does.
bool is_scene_file(const std::filesystem::path& file);

struct Inputs {
  std::vector<std::filesystem::path> files;  ///< One scene file, or models.
  FilmOverrides film;
  std::optional<EnvironmentChoice> environment;
  Staging staging;  ///< A scene file uses only `root` and `two_sided`. Its film and environment come from the above.
  double environment_rotate = 0;  ///< Degrees about +Y, added to the turn that a sky image has.

  [[nodiscard]] bool has_scene_file() const;
  /// Throws UsageError unless the files can be shown together.
  void check() const;
};

struct StagingRecord;

/// The scene's `sources` include the inputs and the environment. Models fill in `record`, unless that is null.
Scene load_inputs(const Inputs& inputs, StagingRecord* record = nullptr);

}  // namespace cutrace
