// The parts of a scene file that are plain values: its settings, and the shapes of its objects.
#pragma once

#include "cutrace/scene.h"
#include "host/import/scene_file/assets.h"
#include "host/import/scene_file/fields.h"
#include "host/import/scene_file/json_tree.h"

namespace cutrace::scene_file {

// The names are in the order of their enums.
inline constexpr Names filter_names{"box", "gaussian"};
inline constexpr Names tonemap_names{"neutral", "aces", "none", "filmic", "agx"};
inline constexpr Names studio_names{"white", "grey"};

/// What it does not name stays as in `film`.
FilmSettings read_film(Json json, FilmSettings film = {});

Animation read_animation(Json json);

/// Refuses a camera that has no view at one of its keys, or in one of the animation's frames.
Camera read_camera(Json json, const Animation& animation, const Handles& names);

Environment read_environment(Json json, Assets& assets);

/// Reads the keys of the kind of shape or light that `shape` holds, and finishes the fields.
void read_shape(Fields& fields, Shape& shape);

}  // namespace cutrace::scene_file
