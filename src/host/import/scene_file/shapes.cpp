#include "host/import/scene_file/settings.h"

#include <functional>

#include "host/scene/pose.h"

namespace cutrace::scene_file {

// Each branch finishes its fields before it checks them, since a misspelt key is the likelier fault.
void read_shape(Fields& fields, Shape& shape) {
  if (PointLight* bulb = bulb_of(shape)) {
    fields.read("position", bulb->position, coordinates);
    fields.read("intensity", bulb->intensity, not_negative);
    fields.read("radius", bulb->radius, not_negative);
  }
  if (auto* sphere = std::get_if<Sphere>(&shape)) {
    fields.read("center", sphere->center, coordinates);
    fields.read("radius", sphere->radius, not_negative);
    fields.finish();
    // A keyed size may grow from zero, but a constant one would never be seen.
    if (!sphere->radius.animated() && sphere->radius.at(0) == 0) fields.fail("radius", "the sphere has no size");
  } else if (auto* quad = std::get_if<Quad>(&shape)) {
    fields.read("corner", quad->corner, coordinates);
    fields.read("u", quad->u, coordinates);
    fields.read("v", quad->v, coordinates);
    fields.finish();
    if (!quad->u.animated() && !quad->v.animated() && glm::cross(quad->u.at(0), quad->v.at(0)) == glm::dvec3(0)) {
      fields.fail("v", R"(the quad has no area: its edges "u" and "v" are parallel or zero)");
    }
  } else if (auto* box = std::get_if<Box>(&shape)) {
    fields.read("min", box->min, coordinates);
    fields.read("max", box->max, coordinates);
    fields.finish();
    const auto ordered = [](glm::dvec3 min, glm::dvec3 max) { return glm::all(glm::lessThanEqual(min, max)); };
    if (!holds_at_keys(ordered, box->min, box->max)) fields.fail("max", R"("max" is below "min" on some axis)");
  } else if (auto* spot = std::get_if<SpotLight>(&shape)) {
    fields.read("direction", spot->direction, directions);
    fields.read("angle", spot->angle, {0, 180});
    fields.read("inner_angle", spot->inner_angle, {0, 180});
    fields.finish();
    if (!holds_at_keys(std::less_equal(), spot->inner_angle, spot->angle)) {
      fields.fail("inner_angle", R"("inner_angle" is wider than "angle")");
    }
  } else if (auto* sun = std::get_if<Sun>(&shape)) {
    fields.read("direction", sun->direction, directions);
    fields.read("irradiance", sun->irradiance, not_negative);
    fields.read("angle", sun->angle, {0, 180});
    fields.finish();
  } else {
    fields.finish();
  }
}

}  // namespace cutrace::scene_file
