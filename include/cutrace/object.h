#pragma once

#include <cstdint>
#include <glm/glm.hpp>
#include <variant>

#include "cutrace/keyed.h"

namespace cutrace {

/// A transform's members apply in their order.
struct Transform {
  Vector scale = glm::dvec3(1);
  Vector rotate = glm::dvec3(0);  ///< Degrees about the fixed X, then Y, then Z.
  Keyed<glm::dquat> orientation = glm::dquat(1, 0, 0, 0);
  Vector translate = glm::dvec3(0);
};

/// A group has no surface. It carries the objects that name it as their parent.
struct Group {};

/// A sphere's u runs once about +Y, from -Z through -X, and its v from the bottom pole to the top.
struct Sphere {
  Vector center = glm::dvec3(0);
  Number radius = 1.0;
};

/// A parallelogram whose front faces u x v.
struct Quad {
  Vector corner = glm::dvec3(0);
  Vector u = glm::dvec3(1, 0, 0);
  Vector v = glm::dvec3(0, 1, 0);
};

/// Six quads that face outward.
struct Box {
  Vector min = glm::dvec3(-0.5);
  Vector max = glm::dvec3(0.5);
};

struct MeshInstance {
  std::int32_t mesh = 0;  ///< An index into Scene::meshes.
};

/// A transform moves a light, but changes neither its radius nor its intensity.
struct PointLight {
  Vector position = glm::dvec3(0);
  Color intensity = glm::dvec3(1);
  Number radius = 0.0;  ///< If positive, the light is a black, emissive sphere of the same intensity.
};

/// A spot light fades from `inner_angle` to `angle` as in glTF: by the square of a ramp in the cosine.
struct SpotLight {
  PointLight bulb;
  Vector direction = glm::dvec3(0, -1, 0);
  Number angle = 45.0;
  Number inner_angle = 0.0;
};

struct Sun {
  Vector direction = glm::dvec3(0, 1, 0);  ///< Toward the sun.
  Color irradiance = glm::dvec3(1);
  Number angle = 0.53;  ///< Its diameter in degrees.
};

using Shape = std::variant<Group, Sphere, Quad, Box, MeshInstance, PointLight, SpotLight, Sun>;

struct Object {
  Shape shape;
  Transform transform;
  std::int32_t parent = -1;    ///< An earlier object, whose transform applies after this one's; -1 for none.
  std::int32_t material = -1;  ///< An index into Scene::materials. With -1, a mesh's own, or else Material{}.
  std::uint32_t id = 0;        ///< What the `id` output shows. With 0, the object's index plus one.
  // Either of these being false holds for the objects that this one carries too.
  bool visible = true;  ///< If false, the camera does not see it, but light meets it.
  /// If false, only the camera meets its surface. Its emission still gives light, and shows in reflections.
  bool casts_shadow = true;
  /// In a transparent picture it is black, and its alpha is the share of its light that it has lost. This too holds for
  /// the objects that it carries.
  bool shadow_catcher = false;
};

}  // namespace cutrace
