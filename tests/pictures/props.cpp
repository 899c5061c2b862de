#include "pictures/props.h"

#include "reference/random.h"

namespace cutrace::pictures {
namespace {

/// Joins a grid of vertices, `columns` + 1 to a row, and leaves out triangles with no area.
void join_grid(Mesh& mesh, unsigned columns, unsigned rows) {
  for (unsigned row = 0; row < rows; ++row) {
    for (unsigned column = 0; column < columns; ++column) {
      const unsigned low = row * (columns + 1) + column;
      const unsigned high = low + columns + 1;
      if (mesh.positions[low] != mesh.positions[low + 1]) mesh.triangles.emplace_back(low, low + 1, high + 1);
      if (mesh.positions[high] != mesh.positions[high + 1]) mesh.triangles.emplace_back(low, high + 1, high);
    }
  }
}

}  // namespace

int add(Scene& scene, const Shape& shape, const Material& material, const Transform& transform, int parent) {
  scene.objects.push_back({shape, transform, parent, static_cast<int>(scene.materials.size())});
  scene.materials.push_back(material);
  return static_cast<int>(scene.objects.size()) - 1;
}

int add_group(Scene& scene, const Transform& transform, int parent) {
  return add(scene, Group{}, {}, transform, parent);
}

MeshInstance keep(Scene& scene, Mesh mesh) {
  scene.meshes.push_back(std::move(mesh));
  return {static_cast<int>(scene.meshes.size()) - 1};
}

Scene empty_scene(int max_bounces) {
  return {.film = {.width = 16, .height = 16, .max_bounces = max_bounces}, .camera = {.position = dvec3(0, 0, 4)}};
}

Scene floor_from_above() {
  Scene scene = empty_scene(1);
  scene.camera = {.position = dvec3(0, 0.01, 0), .up = dvec3(0, 0, -1), .height = 2.0};
  add(scene, level_square(0, 3), matte(dvec3(floor_albedo)));
  return scene;
}

Scene showcase(int max_bounces) {
  Scene scene = empty_scene(max_bounces);
  scene.camera = {.position = dvec3(0.3, 2.5, 4), .look_at = dvec3(0, 0.9, 0), .fov = 32.0};
  scene.environment = PaletteSky{.brightness = dvec3(0.6), .contrast = dvec3(0.4), .frequency = dvec3(0.2, 0.3, 0.4)};
  add(scene, level_square(-0.01, 2.5), matte({0.7, 0.5, 0.4}));
  return scene;
}

Quad level_square(double y, double half_side) {
  return {dvec3(-half_side, y, half_side), dvec3(2 * half_side, 0, 0), dvec3(0, 0, -2 * half_side)};
}

Mesh ball_mesh(int rings) {
  Mesh mesh;
  const int columns = 2 * rings;
  for (int row = 0; row <= rings; ++row) {
    for (int column = 0; column <= columns; ++column) {
      // The seam and the poles repeat their positions exactly.
      const double around = pi * (column % columns) / rings;
      const double width = row % rings == 0 ? 0 : std::sin(pi * row / rings);
      mesh.positions.emplace_back(width * std::sin(around), -std::cos(pi * row / rings), width * std::cos(around));
      mesh.uvs.emplace_back(1.0 * column / columns, 1.0 * row / rings);
    }
  }
  join_grid(mesh, columns, rings);
  return mesh;
}

Mesh smooth_ball_mesh(int rings) {
  Mesh mesh = ball_mesh(rings);
  mesh.normals = mesh.positions;
  return mesh;
}

Mesh sheet_mesh(int side) {
  Mesh mesh;
  for (int row = 0; row <= side; ++row) {
    for (int column = 0; column <= side; ++column) {
      const dvec2 uv = glm::pow(dvec2(column, row) / static_cast<double>(side), dvec2(1.5));
      mesh.positions.emplace_back(2 * uv.x - 1, 0, 1 - 2 * uv.y);
      mesh.uvs.emplace_back(uv);
    }
  }
  join_grid(mesh, side, side);
  return mesh;
}

Texture add_noise_texture(Scene& scene, int width, int height, int least) {
  reference::Random random(scene.bitmaps.size());
  Bitmap bitmap{width, height};
  for (int i = 0; i < width * height; ++i) {
    const glm::dvec4 shares{random.in_square(), random.in_square()};
    bitmap.pixels.emplace_back(glm::mix(glm::dvec4(least), glm::dvec4(256), shares));
  }
  scene.bitmaps.push_back(std::move(bitmap));
  return {.bitmap = static_cast<int>(scene.bitmaps.size()) - 1};
}

ImageSky patchy_sky(float patch) {
  reference::Random random(7);
  ImageSky sky{.image = {13, 7}};
  for (int y = 0; y < sky.image.height; ++y) {
    for (int x = 0; x < sky.image.width; ++x) {
      const glm::vec3 dim = dvec3{random.in_square(), random.uniform()};
      const bool black = x == 5 || x == 6;
      const bool bright = y < 3 && (x < 2 || x == 12);
      sky.image.pixels.emplace_back(bright ? glm::vec3(patch) : dim * (black ? 0.F : 1.F), 1);
    }
  }
  return sky;
}

}  // namespace cutrace::pictures
