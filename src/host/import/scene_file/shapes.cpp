#include "host/import/scene_file/settings.h"

#include <functional>

namespace cutrace::scene_file {
namespace {

void read_members(Fields& fields, Sphere& sphere) {
  fields.read("center", sphere.center, coordinates);
  fields.read("radius", sphere.radius, not_negative);
}

void read_members(Fields& fields, Quad& quad) {
  fields.read("corner", quad.corner, coordinates);
  fields.read("u", quad.u, coordinates);
  fields.read("v", quad.v, coordinates);
}

void read_members(Fields& fields, Box& box) {
  fields.read("min", box.min, coordinates);
  fields.read("max", box.max, coordinates);
}

void read_members(Fields& fields, PointLight& light) {
  fields.read("position", light.position, coordinates);
  fields.read("intensity", light.intensity, not_negative);
  fields.read("radius", light.radius, not_negative);
}

void read_members(Fields& fields, SpotLight& spot) {
  read_members(fields, spot.bulb);
  fields.read("direction", spot.direction, directions);
  fields.read("angle", spot.angle, {0, 180});
  fields.read("inner_angle", spot.inner_angle, {0, 180});
}

void read_members(Fields& fields, Sun& sun) {
  fields.read("direction", sun.direction, directions);
  fields.read("irradiance", sun.irradiance, not_negative);
  fields.read("angle", sun.angle, {0, 180});
}

/// A group and a mesh have no keys in their shape.
void read_members(Fields& /*fields*/, auto& /*shape*/) {}

}  // namespace

void read_shape(Fields& fields, Shape& shape) {
  std::visit([&](auto& held) { read_members(fields, held); }, shape);
  fields.finish();  // A misspelt key is a likelier fault than the ones below.
  // A keyed size may grow from zero, but a constant one would never be seen.
  if (const auto* sphere = std::get_if<Sphere>(&shape)) {
    if (!sphere->radius.animated() && sphere->radius.at(0) == 0) fields.fail("radius", "the sphere has no size");
  } else if (const auto* quad = std::get_if<Quad>(&shape)) {
    if (!quad->u.animated() && !quad->v.animated() && glm::cross(quad->u.at(0), quad->v.at(0)) == glm::dvec3(0)) {
      fields.fail("v", R"(the quad has no area: its edges "u" and "v" are parallel or zero)");
    }
  } else if (const auto* box = std::get_if<Box>(&shape)) {
    const auto ordered = [](glm::dvec3 min, glm::dvec3 max) { return glm::all(glm::lessThanEqual(min, max)); };
    if (!holds_at_keys(ordered, box->min, box->max)) fields.fail("max", R"("max" is below "min" on some axis)");
  } else if (const auto* spot = std::get_if<SpotLight>(&shape)) {
    if (!holds_at_keys(std::less_equal(), spot->inner_angle, spot->angle)) {
      fields.fail("inner_angle", R"("inner_angle" is wider than "angle")");
    }
  }
}

}  // namespace cutrace::scene_file
