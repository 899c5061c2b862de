#pragma once

#include <cstdint>
#include <filesystem>
#include <glm/glm.hpp>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "cutrace/image.h"
#include "cutrace/keyed.h"
#include "cutrace/material.h"
#include "cutrace/mesh.h"
#include "cutrace/object.h"
#include "cutrace/records/film_options.h"

namespace cutrace {

struct FilmSettings {
  int width = 1280;
  int height = 720;
  int spp = 64;
  int max_bounces = 64;  ///< Scattering events: 0 shows only what emits. Roulette ends nearly all paths sooner.
  Filter filter = Filter::box;
  double exposure = 0;  ///< Stops.
  Tonemap tonemap = Tonemap::neutral;
  /// While `max_bounces` is the default, a checkpoint that was begun with an earlier default goes on with that. Set
  /// this to have such a checkpoint refused instead.
  bool max_bounces_chosen = false;
};

struct Camera {
  Vector position = glm::dvec3(0, 0, 5);
  Vector look_at = glm::dvec3(0);
  Vector up = glm::dvec3(0, 1, 0);
  Number fov = 40.0;                     ///< The full vertical angle, in degrees.
  std::optional<Number> height;          ///< If set, the view is orthographic and this high.
  Number aperture = 0.0;                 ///< The lens's diameter.
  std::optional<Number> focus_distance;  ///< Measured along the axis. By default it is that of `look_at`.
  std::int32_t parent = -1;              ///< An object that carries the three vectors above; -1 for none.
  /// Moves the window right and up, in widths and heights of the picture.
  Keyed<glm::dvec2> shift = glm::dvec2(0);
};

struct ConstantSky {
  Color color = glm::dvec3(0);
};

struct GradientSky {
  Color bottom = glm::dvec3(1);
  Color top = glm::dvec3(0.5, 0.7, 1);
};

struct PaletteSky {
  Color brightness = glm::dvec3(0.3, 0.4, 1);
  Color contrast = glm::dvec3(0.25, 0.5, 0);
  Color frequency = glm::dvec3(1);
  Color offsets = glm::dvec3(0.5, 0, 0);
  Number shift = 0.0;
};

/// An equirectangular image, filtered bilinearly. Its centre lies toward -Z, with +X to the right.
struct ImageSky {
  Image image;
  Color scale = glm::dvec3(1);
  Number rotate = 0.0;  ///< Degrees about +Y.
};

using Environment = std::variant<ConstantSky, GradientSky, PaletteSky, ImageSky>;

struct Animation {
  double duration = 0;  ///< Seconds; 0 for a still.
  double fps = 30;
  double shutter = 0;  ///< The part of a frame for which it stays open.
};

/// One of the animations in a model file.
struct Clip {
  std::string name;
  int number = 0;       ///< Its place in its file, from 0.
  double duration = 0;  ///< Seconds.
  bool plays = false;
};

/// A scene is plain values with integer handles. It is right-handed with +Y up. Angles are degrees, colours linear.
struct Scene {
  FilmSettings film;
  Camera camera;
  Environment environment;
  Animation animation;
  std::vector<Object> objects;
  std::vector<Material> materials;
  std::vector<Mesh> meshes;
  std::vector<Bitmap> bitmaps;
  std::vector<std::string> warnings;           ///< What a user should hear about the files that were loaded.
  std::vector<std::string> repairs;            ///< The faults in those files that were mended.
  std::vector<std::filesystem::path> sources;  ///< Every file that was read, so that none is overwritten.
  /// Each path at which a model's file was looked for, if that file was absent, unreadable or outside the root.
  std::vector<std::filesystem::path> missing_sources;
  std::vector<Clip> clips;  ///< Those that the loaded models have. The keys of those that play are in the scene.

  /// The bitmap that holds a texture's pixels.
  [[nodiscard]] const Bitmap& bitmap(const Texture& texture) const {
    const Bitmap& named = bitmaps[texture.bitmap];
    return named.same_as < 0 ? named : bitmaps[named.same_as];
  }
};

}  // namespace cutrace
