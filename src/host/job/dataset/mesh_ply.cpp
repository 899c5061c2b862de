#include "host/job/dataset/mesh_ply.h"

#include <cstdlib>
#include <cstring>

#include "host/import/geometry/vertices.h"
#include "host/job/dataset/dataset_job.h"
#include "host/scene/deform.h"
#include "host/system/fail.h"
#include "host/system/limits.h"

namespace cutrace {
namespace {

constexpr std::size_t face_bytes = 1 + sizeof(glm::uvec3);

std::string ply_header(int format, std::size_t vertices, std::size_t faces) {
  return fmt::format(
      "ply\nformat binary_little_endian 1.0\ncomment cutrace_format {}\n"
      "element vertex {}\nproperty float x\nproperty float y\nproperty float z\n"
      "element face {}\nproperty list uchar int vertex_indices\nend_header\n",
      format, vertices, faces);
}

template <class T>
void append_raw(const T& value, std::string& bytes) {
  bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
}

/// Vertices of no triangle are left out, for they may lie outside the unit cube. So are triangles that welding closes.
std::string encode_welded(const Mesh& mesh) {
  const std::vector<std::uint32_t> first_at = welded_vertices(mesh);
  std::vector<std::int32_t> numbers(mesh.positions.size(), -1);
  std::string vertices;
  std::string faces;
  for (const glm::uvec3& triangle : mesh.triangles) {
    const std::array corners{first_at[triangle.x], first_at[triangle.y], first_at[triangle.z]};
    if (corners[0] == corners[1] || corners[1] == corners[2] || corners[2] == corners[0]) continue;
    faces.push_back(3);
    for (const std::uint32_t corner : corners) {
      if (numbers[corner] < 0) {
        numbers[corner] = static_cast<std::int32_t>(vertices.size() / sizeof(glm::vec3));
        append_raw(mesh.positions[corner], vertices);
      }
      append_raw(numbers[corner], faces);
    }
  }
  return ply_header(dataset_format, vertices.size() / sizeof(glm::vec3), faces.size() / face_bytes) + vertices + faces;
}

}  // namespace

std::string mesh_ply(const Scene& scene, double time) {
  const std::vector<glm::dmat4> matrices = world_matrices(scene, time);
  Mesh whole;
  std::vector<glm::vec3> deformed;
  for (std::size_t i = 0; i < matrices.size(); ++i) {
    const auto* instance = std::get_if<MeshInstance>(&scene.objects[i].shape);
    if (instance == nullptr) continue;
    const Mesh& mesh = scene.meshes[instance->mesh];
    if (whole.triangles.size() + mesh.triangles.size() > limits::triangles)
      fail("mesh.ply would have more triangles than the limit of {}", limits::triangles);
    const glm::dmat4 matrix = matrices[i] * shape_matrix(scene, *instance, time);
    const bool mirrored = glm::determinant(matrix) < 0;
    const auto first = static_cast<std::uint32_t>(whole.positions.size());
    for (const glm::vec3& position : positions_at(mesh, time, deformed))
      whole.positions.push_back(to_z_up(glm::vec3(matrix * glm::dvec4(position, 1))));
    for (const glm::uvec3& corners : mesh.triangles)
      whole.triangles.push_back(first + (mirrored ? glm::uvec3(corners.x, corners.z, corners.y) : corners));
  }
  return encode_welded(whole);
}

std::optional<std::string> welded_ply(std::string_view old_bytes) {
  const auto count_of = [start = std::string(old_bytes.substr(0, 256))](const std::string& element) -> std::size_t {
    const std::size_t at = start.find(element);
    return at == std::string::npos ? 0
                                   : static_cast<std::uint32_t>(std::strtoul(&start[at + element.size()], nullptr, 10));
  };
  const std::size_t vertices = count_of("element vertex");
  const std::size_t faces = count_of("element face");
  const std::string header = ply_header(1, vertices, faces);
  const std::size_t first_face = header.size() + vertices * sizeof(glm::vec3);
  if (!old_bytes.starts_with(header) || vertices == 0 || old_bytes.size() != first_face + faces * face_bytes)
    return std::nullopt;
  Mesh mesh{.positions = std::vector<glm::vec3>(vertices), .triangles = std::vector<glm::uvec3>(faces)};
  std::memcpy(mesh.positions.data(), &old_bytes[header.size()], vertices * sizeof(glm::vec3));
  for (std::size_t i = 0; i < faces; ++i) {
    glm::uvec3& corners = mesh.triangles[i];
    std::memcpy(&corners, &old_bytes[first_face + i * face_bytes + 1], sizeof corners);
    if (std::max({corners.x, corners.y, corners.z}) >= vertices) return std::nullopt;
  }
  return encode_welded(mesh);
}

}  // namespace cutrace
