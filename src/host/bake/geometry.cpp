#include "host/bake/geometry.h"

#include <tbb/parallel_for.h>

#include <glm/gtc/color_space.hpp>
#include <mutex>

#include "device/geometry/packed_direction.h"
#include "host/bake/coplanar.h"
#include "host/scene/deform.h"

namespace cutrace {
namespace {

double largest_size(const glm::dvec3& v) { return std::max({std::abs(v.x), std::abs(v.y), std::abs(v.z)}); }

/// How far a quad extends past its edges: a few roundings, so that no ray passes between two quads that meet.
glm::dvec3 overhang(const Face& face) {
  return 0x1p-22 * (glm::abs(face.corner) + glm::abs(face.u) + glm::abs(face.v) +
                    largest_size(glm::abs(face.u) + glm::abs(face.v)));
}

device::Quad make_quad(const Face& face) {
  const glm::dvec3 across = glm::cross(face.u, face.v);
  const double area = glm::length(across);
  if (!(area > 0)) return {{0, 0, 1, 0}, {0, 0, 0, 2}, {0, 0, 0, 2}};  // no point is inside
  const glm::dvec3 center = face.corner + 0.5 * (face.u + face.v);
  const auto plane = [&](const glm::dvec3& normal) {
    return glm::vec4(normal, -glm::dot(glm::dvec3(glm::vec3(normal)), center));
  };
  const auto edge_plane = [&](const glm::dvec3& side) {
    const glm::dvec3 gradient = side * (2 / (area * area));
    return plane(gradient / (1 + glm::dot(glm::abs(gradient), overhang(face))));
  };
  return {plane(across / (face.mirrored ? -area : area)), edge_plane(glm::cross(face.v, across)),
          edge_plane(glm::cross(across, face.u))};
}

std::uint32_t packed_or_none(const glm::vec3& direction) {
  return glm::dot(direction, direction) > 1e-30F ? device::pack_direction(direction) : 0;
}

/// Transforms the parts of a vertex, and packs its directions.
class VertexTransform {
 public:
  explicit VertexTransform(const glm::dmat4& matrix)
      : matrix_(matrix), mirrored_(glm::determinant(glm::dmat3(matrix)) < 0) {
    const glm::dmat3 linear(matrix);
    const glm::dmat3 turn =
        linear / std::max({largest_size(linear[0]), largest_size(linear[1]), largest_size(linear[2]), 1e-300});
    for_normals_ = cofactors(turn) * (mirrored_ ? -1.0 : 1.0);
    for_tangents_ = turn;
  }

  [[nodiscard]] glm::vec3 position(const glm::vec3& value) const { return matrix_ * glm::dvec4(value, 1); }
  [[nodiscard]] std::uint32_t normal(const glm::vec3& value) const { return packed_or_none(for_normals_ * value); }
  [[nodiscard]] std::uint32_t tangent(const glm::vec4& value) const {
    const std::uint32_t packed = packed_or_none(for_tangents_ * glm::vec3(value));
    return packed != 0 ? (packed & ~1U) | ((value.w < 0) != mirrored_ ? 1 : 0) : 0;
  }

 private:
  glm::dmat4 matrix_;
  bool mirrored_;
  glm::mat3 for_normals_;
  glm::mat3 for_tangents_;
};

std::uint32_t packed_color(const glm::vec4& color) {
  const glm::uvec4 bytes(glm::convertLinearToSRGB(glm::clamp(color, 0.0F, 1.0F)) * 255.0F + 0.5F);
  return bytes.r | bytes.g << 8 | bytes.b << 16 | bytes.a << 24;
}

/// One mesh that is to be copied into the scene buffer.
struct MeshCopy {
  const Mesh* mesh;
  glm::dmat4 matrix;
  std::uint32_t material;
  std::uint32_t material_offset;
  std::uint32_t first_primitive;
  std::uint32_t first_vertex = 0;
};

void copy_vertices(const MeshCopy& copy, const SceneBuffer& buffer, const SceneView& view) {
  const Mesh& mesh = *copy.mesh;
  const VertexTransform transform(copy.matrix);
  tbb::parallel_for(std::size_t{0}, mesh.positions.size(), [&](std::size_t i) {
    device::Vertex& vertex = buffer[view.vertices][copy.first_vertex + i];
    vertex.position = transform.position(mesh.positions[i]);
    if (!mesh.normals.empty()) vertex.normal = transform.normal(mesh.normals[i]);
    if (!mesh.uvs.empty()) vertex.uv = mesh.uvs[i];
    vertex.color = mesh.colors.empty() || copy.material != device::none ? 0xffffffff : packed_color(mesh.colors[i]);
    if (!mesh.tangents.empty()) vertex.tangent = transform.tangent(mesh.tangents[i]);
    if (view.second_uvs.size > 0)
      buffer[view.second_uvs][copy.first_vertex + i] = mesh.second_uvs.empty() ? vertex.uv : mesh.second_uvs[i];
  });
}

/// Returns a box around the vertices.
Aabb write_posed_vertices(const Mesh& mesh, double time, const VertexTransform& transform, device::Vertex* vertices) {
  Aabb all;
  std::mutex mutex;
  deform_mesh(mesh, time, [&](std::size_t first, std::span<const PosedVertex> block) {
    Aabb box;
    for (const PosedVertex& posed : block) {
      device::Vertex& vertex = vertices[first++];
      vertex.position = transform.position(posed.position);
      vertex.normal = transform.normal(posed.normal);
      if (!mesh.tangents.empty()) vertex.tangent = transform.tangent(posed.tangent);
      box.add(vertex.position);
    }
    const std::scoped_lock lock(mutex);
    all.add(box);
  });
  return all;
}

void copy_triangles(const MeshCopy& copy, std::uint32_t default_material, const SceneBuffer& buffer,
                    const SceneView& view) {
  const Mesh& mesh = *copy.mesh;
  const bool mirrored = glm::determinant(glm::dmat3(copy.matrix)) < 0;
  const auto triangles = buffer[view.triangles].subspan(copy.first_primitive - view.first_triangle);
  const auto materials = buffer[view.primitive_materials].subspan(copy.first_primitive);
  for (std::size_t i = 0; i < mesh.triangles.size(); ++i) {
    const glm::uvec3 corners = mesh.triangles[i] + copy.first_vertex;
    triangles[i] = mirrored ? glm::uvec3(corners.x, corners.z, corners.y) : corners;
    const std::uint32_t own = mesh.materials.empty() || mesh.materials[i] < 0 ? default_material : mesh.materials[i];
    materials[i] = copy.material != device::none ? copy.material : own + copy.material_offset;
  }
}

void bake_meshes(const Scene& scene, std::vector<MeshCopy> copies, SceneBuffer& buffer, SceneView& view) {
  std::size_t vertex_count = 0;
  for (MeshCopy& copy : copies) {
    copy.first_vertex =
        static_cast<std::uint32_t>(std::exchange(vertex_count, vertex_count + copy.mesh->positions.size()));
  }
  const bool second_uvs = std::ranges::any_of(scene.materials, [](const Material& material) {
    return std::ranges::any_of(material.textures, &Texture::second_uvs);
  });
  view.triangles = buffer.append<glm::uvec3>(view.primitive_materials.size - view.first_triangle);
  view.vertices = buffer.append<device::Vertex>(vertex_count);
  view.second_uvs = buffer.append<glm::vec2>(second_uvs ? vertex_count : 0);
  tbb::parallel_for(std::size_t{0}, 2 * copies.size(), [&](std::size_t job) {
    if (job % 2 == 0) return copy_vertices(copies[job / 2], buffer, view);
    copy_triangles(copies[job / 2], static_cast<std::uint32_t>(scene.materials.size()), buffer, view);
  });
}

}  // namespace

device::Sphere make_sphere(const glm::dvec3& center, double radius) {
  const double distance = glm::length(center);
  const glm::vec3 spoke = distance > 0 ? center * (-radius / distance) : glm::dvec3(0, radius, 0);
  return {center + glm::dvec3(spoke), static_cast<float>(radius), spoke, 0};
}

Aabb box_around(const Face& face) {
  Aabb box;
  for (const glm::dvec3& corner :
       {face.corner, face.corner + face.u, face.corner + face.v, face.corner + face.u + face.v}) {
    box.add(glm::vec3(corner));
  }
  return box.grown(to_lanes(4.0 * overhang(face)));
}

Aabb box_around(const device::Sphere& sphere) {
  const Float4 center = to_lanes(sphere.anchor - sphere.spoke);
  return Aabb{center, center}.grown(to_lanes(sphere.radius + (glm::abs(sphere.anchor) + sphere.radius) * 0x1p-21F));
}

device::Span<device::Vertex> deforming_vertices(const Scene& scene, const Plan& plan, const SceneView& view) {
  std::size_t count = 0;
  for (const ObjectPrimitives& entry : plan.deforming_in_world()) count += mesh_of(scene, entry).positions.size();
  for (const DeformingMesh& entry : plan.deforming_meshes)
    count += plan.deformation_steps * entry.mesh->positions.size();
  return {{view.vertices.offset + (view.vertices.size - count) * sizeof(device::Vertex)},
          static_cast<std::uint32_t>(count)};
}

DeformedBoxes deform_vertices(const Scene& scene, const Plan& plan, const std::vector<glm::dmat4>& matrices,
                              const Shutter& shutter, const SceneBuffer& buffer, const SceneView& view) {
  const auto in_world = plan.deforming_in_world();
  const auto steps = std::span(plan.instanced_meshes).subspan(plan.rigid_meshes());
  std::vector<device::Vertex*> starts{buffer[deforming_vertices(scene, plan, view)].data()};
  for (const InstancedMesh& step : steps) starts.push_back(starts.back() + step.mesh->positions.size());
  for (const ObjectPrimitives& entry : in_world)
    starts.push_back(starts.back() + mesh_of(scene, entry).positions.size());
  std::vector<Aabb> boxes(steps.size() + in_world.size());
  tbb::parallel_for(std::size_t{0}, boxes.size(), [&](std::size_t i) {
    if (i < steps.size()) {
      const double time = shutter.step_time(i % plan.deformation_steps, plan.deformation_steps);
      boxes[i] = write_posed_vertices(*steps[i].mesh, time, VertexTransform(glm::dmat4(1)), starts[i]);
    } else {
      const ObjectPrimitives& entry = in_world[i - steps.size()];
      const VertexTransform to_world(
          unit_shape_to_device(scene, plan, entry.object, matrices[entry.object], shutter.open));
      boxes[i] = write_posed_vertices(mesh_of(scene, entry), shutter.open, to_world, starts[i]);
    }
  });
  Aabb world;
  for (; boxes.size() > steps.size(); boxes.pop_back()) world.add(boxes.back());
  return {world, std::move(boxes)};
}

std::vector<Face> bake_geometry(const Scene& scene, const Plan& plan, const std::vector<glm::dmat4>& matrices,
                                SceneBuffer& buffer, SceneView& view) {
  const auto matrix_of = [&](const ObjectPrimitives& entry) {
    return unit_shape_to_device(scene, plan, entry.object, matrices[entry.object], 0);
  };
  std::vector<device::Part> parts;
  view.primitive_materials = buffer.append<std::uint32_t>(plan.primitive_count);
  for (const auto* list : {&plan.quads, &plan.spheres, &plan.meshes}) {
    for (const ObjectPrimitives& entry : *list) {
      parts.push_back({entry.range.first, object_id(scene, entry.object)});
      if (list != &plan.meshes)
        std::fill_n(&buffer[view.primitive_materials][entry.range.first], entry.range.count, entry.material);
    }
  }
  view.parts = buffer.append(parts);

  std::vector<Face> faces;
  for (const ObjectPrimitives& entry : plan.quads) {
    const glm::dmat4 matrix = matrix_of(entry);
    for (const Face& face : unit_faces(entry.range.count > 1)) faces.push_back(face.moved(matrix));
  }
  view.quads = buffer.append<device::Quad>(faces.size());
  std::ranges::transform(faces, buffer[view.quads].begin(), make_quad);

  view.spheres = buffer.append<device::Sphere>(plan.spheres.size() + 1);
  std::ranges::transform(plan.spheres, buffer[view.spheres].begin(), [&](const ObjectPrimitives& entry) {
    const glm::dmat4 matrix = matrix_of(entry);
    return make_sphere(matrix[3], glm::length(matrix[0]));
  });
  buffer[view.spheres].back() = make_sphere(glm::dvec3(0), 1);
  view.first_triangle = plan.unit_sphere + 1;

  std::vector<MeshCopy> copies;
  copies.reserve(plan.meshes.size() + plan.instanced_meshes.size());
  for (const ObjectPrimitives& entry : plan.meshes)
    copies.push_back(
        {&mesh_of(scene, entry), matrix_of(entry), entry.material, entry.material_offset, entry.range.first});
  for (const InstancedMesh& instanced_mesh : plan.instanced_meshes)
    copies.push_back(
        {instanced_mesh.mesh, glm::dmat4(1), device::none, instanced_mesh.material_offset, instanced_mesh.range.first});
  // The vertices of the world's deforming meshes go last, after those of the instanced ones' steps.
  std::rotate(copies.begin() + plan.still_meshes, copies.begin() + plan.meshes.size(), copies.end());
  bake_meshes(scene, std::move(copies), buffer, view);
  deform_vertices(scene, plan, matrices, {}, buffer, view);  // Coplanar surfaces are ranked by their areas at time 0.
  measure_surfaces(plan, faces, buffer, view);
  return faces;
}

}  // namespace cutrace
