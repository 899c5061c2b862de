#pragma once

#include <limits>
#include <optional>

#include "reference/random.h"
#include "reference/world.h"

namespace cutrace::reference {

/// A point of a surface, in world space.
struct Hit {
  const World* world = nullptr;
  const Body* body = nullptr;
  const Material* material = nullptr;
  int mesh_material = -1;  ///< The material that the mesh itself gives the triangle.
  double distance = 0;
  dvec3 position{0};
  dvec3 normal{0};         ///< Of the front.
  dvec3 smooth_normal{0};  ///< From the vertices.
  dvec3 tangent{0};        ///< Toward +u, of any length.
  dvec3 bitangent{0};      ///< Toward +v.
  dvec2 uv{0};
  dvec2 second_uv{0};
  dvec4 vertex_color{1};
  dvec3 toward_viewer{0};
  double wavelength = 587.56;  ///< In nanometres. A path through glass that disperses light has its own.
  double other_ior = 1;        ///< The material refracts by its own index over this one.
  double bulge = 0;  ///< How far over the viewer's side of a triangle the surface lies that its normals describe.

  [[nodiscard]] bool front() const { return dot(toward_viewer, normal) > 0; }

  /// The true and the smooth normal, on the viewer's side.
  [[nodiscard]] dvec3 face() const { return front() ? normal : -normal; }
  [[nodiscard]] dvec3 shading_normal() const { return dot(smooth_normal, face()) > 0 ? smooth_normal : -smooth_normal; }

  [[nodiscard]] dvec4 texture(Slot slot) const;

  /// A number of the material, times its texture.
  [[nodiscard]] double number(const Number& value, Slot slot) const;
  [[nodiscard]] dvec3 color(const Color& value, Slot slot) const;
  [[nodiscard]] dvec3 base_color() const { return color(material->color, Slot::color) * dvec3(vertex_color); }
};

/// Tries every shape, and every triangle that the ray comes near. A surface that is not opaque is met by
/// chance.
std::optional<Hit> nearest_hit(const World& world, const Ray& ray, Random& random,
                               double limit = std::numeric_limits<double>::infinity());

/// The same among the faces of one object, which must be opaque.
std::optional<Hit> nearest_hit_on(const World& world, int object, const Ray& ray);

/// Where a scattered ray passes through shapes that cast no shadow, up to a distance. A sphere counts once.
std::vector<Hit> passed_hits(const World& world, const Ray& ray, Random& random, double limit);

/// Like `nearest_hit`, for a ray of the camera, which sees other faces than light meets.
std::optional<Hit> visible_hit(const World& world, const Ray& ray, Random& random);

}  // namespace cutrace::reference
