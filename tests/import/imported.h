// Files in a scratch folder, and what they give when they are imported.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <string>
#include <vector>

#include "host/import/model.h"
#include "host/scene/deform.h"
#include "host/scene/pose.h"
#include "host/scene/validate.h"
#include "host/system/read_file.h"
#include "support/message_of.h"
#include "support/scratch_folder.h"

namespace cutrace {

using testing::AllOf;
using testing::Contains;
using testing::HasSubstr;
using testing::IsEmpty;

MATCHER_P(is_near, expected, "") {
  for (int i = 0; i < expected.length(); ++i) *result_listener << arg[i] << " ";
  return glm::distance(decltype(expected)(arg), expected) < 1e-4;
}

inline auto near(double x, double y) { return is_near(glm::dvec2(x, y)); }
inline auto near(double x, double y, double z) { return is_near(glm::dvec3(x, y, z)); }

/// A triangle in the world.
struct Face {
  std::array<glm::dvec3, 3> corners;
  const Mesh* mesh = nullptr;
  glm::uvec3 vertices{};
  const Material* material = nullptr;

  [[nodiscard]] glm::dvec3 area() const { return glm::cross(corners[1] - corners[0], corners[2] - corners[0]) / 2.0; }
};

inline const std::string one_triangle = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";
inline const std::string red_image = tga_bytes(1, {{255, 0, 0, 255}});

class Importing : public testing::Test {
 public:
  /// Replaces the scene with the file's contents, placed once, and returns its triangles.
  std::vector<Face> load(const std::string& name, std::string_view bytes, double time = 0) {
    scene = {};
    model = import_model(folder.write(name, bytes), options, scene);
    place_model(model, -1, -1, 1, scene);
    validate(scene);
    std::vector<Face> faces;
    for (int i = 0; i < std::ssize(scene.objects); ++i) {
      const auto* instance = std::get_if<MeshInstance>(&scene.objects[i].shape);
      if (instance == nullptr) continue;
      const Mesh& mesh = scene.meshes[instance->mesh];
      const glm::dmat4 matrix = world_matrix(scene, i, time) * shape_matrix(scene, *instance, time);
      std::vector<glm::vec3> storage;
      const std::span<const glm::vec3> positions = positions_at(mesh, time, storage);
      for (std::size_t k = 0; k < mesh.triangles.size(); ++k) {
        Face& face = faces.emplace_back(Face{.mesh = &mesh, .vertices = mesh.triangles[k]});
        for (int c = 0; c < 3; ++c) face.corners[c] = matrix * glm::dvec4(positions[face.vertices[c]], 1);
        if (!mesh.materials.empty()) face.material = &scene.materials[mesh.materials[k]];
      }
    }
    return faces;
  }

  /// The message with which the file is refused. It always names the file.
  std::string refusal(const std::string& name, std::string_view bytes) {
    std::string message = message_of([&] { load(name, bytes); });
    if (message != "accepted") {
      EXPECT_THAT(message, HasSubstr(name));
    }
    return message;
  }

  /// The material of a triangle whose library holds these statements.
  const Material& load_mtl(const std::string& statements) {
    folder.write("a.mtl", "newmtl paint\n" + statements);
    return *load("a.obj", "mtllib a.mtl\nusemtl paint\n" + one_triangle).at(0).material;
  }

  /// The first pixel of a material's texture.
  [[nodiscard]] glm::ivec4 texel(const Material& material, Slot slot = Slot::color) const {
    return material.texture(slot).bitmap < 0 ? glm::u8vec4(0) : scene.bitmap(material.texture(slot)).pixels.at(0);
  }

  ScratchFolder folder;
  ModelOptions options;
  Scene scene;
  Model model;
};

inline std::string seed_file(const std::string& name) {
  return read_file(CUTRACE_SOURCE_DIR "/tests/fuzz/seeds/" + name);
}

inline std::string replaced(std::string text, const std::string& old, const std::string& by) {
  for (std::size_t at = text.find(old); at != std::string::npos; at = text.find(old, at + by.size())) {
    text.replace(at, old.size(), by);
  }
  return text;
}

inline std::string repeated(const std::string& text, int times) {
  std::string all;
  while (times-- > 0) all += text;
  return all;
}

template <class T>
std::string packed(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

}  // namespace cutrace
