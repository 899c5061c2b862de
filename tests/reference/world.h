// A scene at one instant: a plain list of shapes, and the lights that no ray would find by chance.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "reference/space.h"

namespace cutrace::reference {

/// The sphere of radius 1, the square from 0 to 1 that faces +Z, or a mesh: each moved by a matrix.
struct Body {
  enum class Form : std::uint8_t { sphere, square, mesh };

  Form form = Form::sphere;
  dmat4 to_world;
  dmat4 to_local;
  dmat4 object_to_world;
  int object = 0;
  int mesh = -1;
  int bulb = -1;  ///< For the glowing sphere of a light, its index in World::bulbs.
  bool visible = true;
  bool casts_shadow = true;
};

/// A point light or a spot light.
struct Bulb {
  dvec3 position;
  double radius = 0;
  dvec3 intensity;
  const SpotLight* spot = nullptr;
  dvec3 axis{0};
};

struct SunDisk {
  dvec3 direction;
  dvec3 irradiance;
  double half_angle = 0;  ///< Radians.
};

/// A bounding box around consecutive triangles of a mesh.
struct TriangleRun {
  std::size_t first = 0;
  std::size_t end = 0;
  dvec3 low;
  dvec3 high;
};

/// A mesh as one run, and cut into short runs.
struct MeshBounds {
  TriangleRun whole;
  std::vector<TriangleRun> runs;
};

/// A closed object that refracts or holds a medium.
struct Volume {
  int object = 0;
  const Material* material = nullptr;
  double size = 0;
};

struct World {
  World(const Scene& source, double time);

  /// Shapes stand where they are at `ray_time`; all else stays as it was when the shutter opened.
  [[nodiscard]] World at(double ray_time) const;

  /// How much of a bulb's intensity leaves in a direction.
  [[nodiscard]] dvec3 intensity_toward(const Bulb& bulb, const dvec3& direction) const;

  /// A mesh in the shape that it has at the ray's time.
  [[nodiscard]] const Mesh& mesh(int index) const {
    return deformed_meshes[index] ? *deformed_meshes[index] : scene->meshes[index];
  }

  const Scene* scene;
  double frame_time;
  std::vector<std::shared_ptr<const Mesh>> deformed_meshes;  ///< Null for a mesh with no deformation.
  std::vector<MeshBounds> mesh_bounds;
  std::vector<Body> bodies;
  std::vector<Bulb> bulbs;
  std::vector<SunDisk> suns;
  std::vector<Volume> volumes;
};

}  // namespace cutrace::reference
