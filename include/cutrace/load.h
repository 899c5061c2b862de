#pragma once

#include <cstdint>
#include <filesystem>
#include <glm/glm.hpp>
#include <optional>
#include <string>
#include <vector>

#include "cutrace/image.h"
#include "cutrace/scene.h"

namespace cutrace {

/// Reads a scene file and all that it names. `root` is as Staging::root, for the models that it places, and
/// `two_sided` as Staging::two_sided. Throws Error.
Scene load_scene(const std::filesystem::path& file, const std::filesystem::path& root = {}, bool two_sided = false);

enum class UpAxis : std::uint8_t { x, y, z, minus_x, minus_y, minus_z };

/// The lights and the backdrop that models get when no environment is given.
enum class Studio : std::uint8_t { white, grey };

/// How to show models that come with no scene.
struct Staging {
  FilmSettings film;                       ///< The framing depends on its shape.
  std::optional<UpAxis> up;                ///< By default what the file says, or else +Y.
  std::optional<glm::dvec2> view;          ///< The camera's azimuth and elevation, in degrees.
  std::optional<std::string> camera;       ///< The name or number of one of the file's own cameras.
  std::optional<Environment> environment;  ///< In place of the studio.
  double turntable = 0;                    ///< Seconds for one turn; 0 for none.
  bool ortho = false;
  bool floor = true;
  /// The folder in which a model may read textures, buffers and libraries. By default it is the folder above the
  /// model's own, but it never takes in the home folder.
  std::filesystem::path root;
  std::optional<std::string> clip;     ///< The name or number of the one animation to play, in each file that has any.
  std::optional<std::string> variant;  ///< The name of one of a glTF file's material variants.
  bool two_sided = false;              ///< The camera sees the backs of single-sided glTF materials.
  std::optional<double> fov;           ///< The full vertical angle, in degrees. By default the shorter side spans 30.
  double aperture = 0;                 ///< The lens's diameter. The middle of the models is in focus.
  std::optional<Studio> studio;        ///< By default the white one.
  bool shadow_catcher = false;         ///< The floor is one.
};

/// Reads model files, frames them together and lights them. Throws Error.
Scene load_models(const std::vector<std::filesystem::path>& files, const Staging& staging = {});

/// Reads an image of any known format as linear values. Throws Error.
Image load_image(const std::filesystem::path& file);

}  // namespace cutrace
