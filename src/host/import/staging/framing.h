#pragma once

#include <glm/glm.hpp>
#include <glm/gtc/quaternion.hpp>

#include "cutrace/load.h"
#include "cutrace/scene.h"
#include "host/import/model.h"
#include "host/scene/pose.h"

namespace cutrace {

/// The camera goes this way round, so the model seems to turn anticlockwise as seen from above.
inline constexpr double turntable_degrees = -360;

/// The turn that takes a model's up axis to +Y. Where that axis is +Z, the model's -Y side comes to face +Z.
glm::dquat turn_to_y_up(UpAxis up);

/// The turn that stands a model up as its file says, with its front toward +Z. A chosen `up` overrides both axes.
glm::dquat upright_turn(const Model& model, std::optional<UpAxis> up = {});

/// A box around the surfaces throughout the scene's animation.
Bounds bounds_over_time(const Scene& scene);

/// A camera that just holds all of the surfaces, throughout the animation and a turntable's turn. It is given about
/// the centre of `bounds`, for an azimuth of 0: a parent that stands there and turns about +Y by `view.x` completes it.
Camera frame_scene(const Scene& scene, const Bounds& bounds, const glm::dvec2& view, const Staging& staging);

/// The camera that `load_models` gives by default for another film. The scene must be one that it made with no view,
/// camera or turntable, and is changed only while this runs.
Camera reframed_camera(Scene& staged, const FilmSettings& film);

}  // namespace cutrace
