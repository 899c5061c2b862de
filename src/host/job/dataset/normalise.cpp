#include "host/job/dataset/normalise.h"

#include <algorithm>

#include "host/import/import.h"
#include "host/import/staging/framing.h"
#include "host/import/staging/studio.h"
#include "host/scene/deform.h"
#include "host/system/limits.h"

namespace cutrace {
namespace {

/// Scales what is given in the world's units, so that the model's lamps and glass look as they did at its own size.
void rescale_lengths(double scale, Scene& scene) {
  for (Material& material : scene.materials) {
    if (material.attenuation_color.at(0) == glm::dvec3(1)) continue;
    material.attenuation_distance = std::clamp(material.attenuation_distance.at(0) * scale, 1e-12, 1e18);
  }
  for (Object& object : scene.objects) {
    PointLight* bulb = bulb_of(object.shape);
    if (bulb == nullptr) continue;
    bulb->intensity = bulb->intensity.at(0) * (scale * scale);
    bulb->radius = bulb->radius.at(0) * scale;
  }
}

template <class T>
void append_raw(const T& value, std::string& bytes) {
  bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
}

}  // namespace

Normalisation import_normalised(const std::filesystem::path& file, const ModelSetup& setup, Scene& scene) {
  Model model = import_model(file,
                             {.root = setup.root,
                              .variant = setup.variant,
                              .two_sided = setup.two_sided,
                              .posed = setup.pose == ModelPose::clip},
                             scene);
  if (setup.fbx_axes == FbxAxes::up) model.front.reset();
  freeze_meshes(scene, 0);
  const int fit = append(scene.objects, {});
  const glm::dquat turn = upright_turn(model, setup.up);
  place_model(model, append(scene.objects, {.transform = {.orientation = turn}, .parent = fit}), -1, 1, scene);

  const Bounds bounds = scene_bounds(scene, 0);
  const glm::dvec3 sides = bounds.max - bounds.min;
  const double longest = std::max({sides.x, sides.y, sides.z});
  if (!(longest > 1e-30 && longest < 1e30)) fail("{}: it has no size, or one beyond 1e30", file.string());
  if (!setup.environment) dim_glaring_lights(bounds, file, scene);
  rescale_lengths(1 / longest, scene);
  const glm::dvec3 offset = 0.0 - bounds.center() / longest;
  scene.objects[fit].transform = {.scale = glm::dvec3(1 / longest), .translate = offset};
  return {1 / longest, to_z_up(offset)};
}

std::string mesh_ply(const Scene& scene) {
  const std::vector<glm::dmat4> matrices = world_matrices(scene, 0);
  std::string vertices;
  std::string faces;
  std::int32_t vertex_count = 0;
  std::size_t face_count = 0;
  for (std::size_t i = 0; i < matrices.size(); ++i) {
    const auto* instance = std::get_if<MeshInstance>(&scene.objects[i].shape);
    if (instance == nullptr) continue;
    const Mesh& mesh = scene.meshes[instance->mesh];
    face_count += mesh.triangles.size();
    if (face_count > limits::triangles)
      fail("mesh.ply would have more triangles than the limit of {}", limits::triangles);
    const glm::dmat4 matrix = matrices[i] * shape_matrix(scene, *instance, 0);
    const bool mirrored = glm::determinant(matrix) < 0;
    // Vertices of no triangle are left out, for they may lie outside the unit cube.
    std::vector<std::int32_t> numbers(mesh.positions.size(), -1);
    for (const glm::uvec3& triangle : mesh.triangles) {
      faces.push_back(3);
      for (const std::uint32_t corner : {triangle.x, triangle[mirrored ? 2 : 1], triangle[mirrored ? 1 : 2]}) {
        if (numbers[corner] < 0) {
          numbers[corner] = vertex_count++;
          append_raw(to_z_up(glm::vec3(matrix * glm::dvec4(mesh.positions[corner], 1))), vertices);
        }
        append_raw(numbers[corner], faces);
      }
    }
  }
  return fmt::format(
             "ply\nformat binary_little_endian 1.0\ncomment cutrace_format {}\n"
             "element vertex {}\nproperty float x\nproperty float y\nproperty float z\n"
             "element face {}\nproperty list uchar int vertex_indices\nend_header\n",
             dataset_format, vertex_count, face_count) +
         vertices + faces;
}

}  // namespace cutrace
