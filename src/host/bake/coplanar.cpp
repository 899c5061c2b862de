#include "host/bake/coplanar.h"

#include <tbb/parallel_for.h>
#include <tbb/parallel_reduce.h>

#include <numeric>
#include <optional>
#include <unordered_map>

#include "device/geometry/coplanar.h"
#include "host/bake/baked_scene.h"

namespace cutrace {
namespace {

/// A plane is off by about one rounding of its coordinates, and seldom by more than this many.
constexpr float plane_rounding = 4 * device::epsilon;

/// The sides that a triangle can face are numbered by their axis, plus 4 for the negative one.
constexpr std::uint32_t side_mask = 7;

float with_side(float area, std::uint32_t side) {
  return device::as_float((device::as_bits(area) & ~side_mask) | side);
}

std::uint32_t side_of(const glm::vec3& across) {
  // The weights keep a plane at 45 degrees off the border between two axes.
  const glm::vec3 size = glm::abs(across) * glm::vec3(1, 0.93F, 0.85F);
  const int axis = size.x >= std::max(size.y, size.z) ? 0 : (size.y >= size.z ? 1 : 2);
  return axis + (across[axis] < 0 ? 4 : 0);
}

/// Gives each triangle its own area and side. Returns the largest of their coordinates along their normals.
float measure_triangles(const TriangleSource& triangles, const PrimitiveRange& range, std::span<float> areas) {
  const auto measure = [&](const tbb::blocked_range<std::uint32_t>& part, float largest) {
    for (std::uint32_t i = part.begin(); i < part.end(); ++i) {
      const auto [a, b, c] = triangles(i);
      const glm::vec3 across = glm::cross(b - a, c - a);
      const auto length = static_cast<float>(glm::length(glm::dvec3(across)));
      areas[i] = with_side(length / 2, side_of(across));
      const glm::vec3 extent = glm::max(glm::abs(a), glm::max(glm::abs(b), glm::abs(c)));
      largest = device::max(glm::dot(glm::abs(across), extent) / length, largest);
    }
    return largest;
  };
  return tbb::parallel_reduce(tbb::blocked_range(range.first, range.end(), 4096), 0.0F, measure, device::max);
}

/// Replaces the area of each of a mesh's triangles by that of its surface. Of a closed shape, only one side counts.
void sum_areas(std::span<const std::uint32_t> materials, std::span<float> areas) {
  std::unordered_map<std::uint32_t, std::array<double, side_mask + 1>> sums;
  const auto for_triangles = [&](const auto& visit) {
    for (std::size_t i = 0; i < areas.size();) {
      const std::uint32_t material = materials[i];
      for (auto& sum = sums[material]; i < areas.size() && materials[i] == material; ++i)
        visit(areas[i], device::as_bits(areas[i]) & side_mask, sum);
    }
  };
  for_triangles([](float area, std::uint32_t side, auto& sum) { sum[side] += area; });
  for_triangles([](float& area, std::uint32_t side, const auto& sum) {
    area = with_side(static_cast<float>(std::max(sum[side], sum[side ^ 4])), side & 3);
  });
}

double area_of(const Face& face) { return glm::length(face.front()); }
glm::dvec3 normal_of(const Face& face) { return face.front() / area_of(face); }

/// A bound on the terms that give the face's coordinate along its normal.
double plane_terms(const Face& face) {
  return glm::dot(glm::abs(normal_of(face)), glm::abs(face.corner) + glm::abs(face.u) + glm::abs(face.v));
}

/// The runs of primitives that have one material and lie in one plane.
std::vector<PrimitiveRange> flat_runs(const PrimitiveRange& range, std::span<const Face> faces,
                                      const SceneView& scene) {
  const auto face_of = [&](std::uint32_t i) {
    if (i < faces.size()) return faces[i];
    const auto [a, b, c] = device::vertices_of(scene, i);
    return Face{a.position, b.position - a.position, c.position - a.position};
  };
  std::vector<PrimitiveRange> runs;
  for (std::uint32_t first = range.first, end = first; first < range.end(); first = end) {
    std::optional<Face> plane;
    bool flat = true;
    for (; end < range.end() && scene.primitive_materials[end] == scene.primitive_materials[first]; ++end) {
      if (!flat || area_of(face_of(end)) == 0) continue;
      if (!plane) plane = face_of(end);
      flat = are_coplanar(*plane, face_of(end));
    }
    if (flat) runs.push_back({first, end - first});
  }
  return runs;
}

}  // namespace

void measure_surfaces(const Plan& plan, std::span<const Face> faces, SceneBuffer& buffer, SceneView& view) {
  view.surface_areas = buffer.append<float>(plan.primitive_count);
  const std::span<float> areas = buffer[view.surface_areas];
  std::vector<float> largest(plan.meshes.size() + plan.instanced_meshes.size());
  tbb::parallel_for(std::size_t{0}, largest.size(), [&](std::size_t i) {
    const bool instanced = i >= plan.meshes.size();
    const PrimitiveRange& range =
        instanced ? plan.instanced_meshes[i - plan.meshes.size()].range : plan.meshes[i].range;
    const float coordinate = measure_triangles({buffer, view}, range, areas);
    largest[i] = instanced ? 0 : coordinate;
    sum_areas(buffer[view.primitive_materials].subspan(range.first, range.count),
              areas.subspan(range.first, range.count));
  });
  float coordinate = std::accumulate(largest.begin(), largest.end(), 0.0F, device::max);
  for (std::size_t i = 0; i < faces.size(); ++i) {
    areas[i] = with_side(static_cast<float>(area_of(faces[i])), 0);
    coordinate = device::max(static_cast<float>(plane_terms(faces[i])), coordinate);
  }
  view.plane_error = plane_rounding * coordinate;
}

float instance_plane_error(const PosedInstances& instances, std::span<const Aabb> blas_boxes) {
  float coordinate = 0;
  for (const device::Instance& instance : instances.records) {
    if (instance.root >= blas_boxes.size()) continue;
    const Aabb& box = blas_boxes[instance.root];
    const glm::vec3 extent = glm::max(-from_lanes(box.low), from_lanes(box.high));
    const auto& [linear, translation] = instance.to_world;
    coordinate =
        device::max(device::max_component(device::absolute(linear) * extent + glm::abs(translation)), coordinate);
  }
  return plane_rounding * coordinate;
}

float box_plane_error(const Aabb& box) {
  return box.empty() ? 0 : plane_rounding * device::max_component(glm::max(-from_lanes(box.low), from_lanes(box.high)));
}

bool are_coplanar(const Face& a, const Face& b) {
  const auto& [small, large] = area_of(a) < area_of(b) ? std::tie(a, b) : std::tie(b, a);
  const glm::dvec3 normal = normal_of(large);
  const auto height = [&](const glm::dvec3& way) { return std::abs(glm::dot(normal, way)); };
  const double margin = 1e-14 * glm::length(small.corner - large.corner);
  return height(small.corner - large.corner) + height(small.u) + height(small.v) <=
         plane_rounding * plane_terms(small) + margin;
}

std::vector<device::Hit> find_labels(const Plan& plan, std::span<const Face> faces, const SceneView& scene, float area,
                                     bool with_moving) {
  constexpr device::Features all = device::feature::all;
  constexpr std::size_t max_labels = 1'000'000;
  std::vector<device::Hit> labels;
  const auto add = [&](std::span<const PrimitiveRange> runs, std::uint32_t instance) {
    for (const PrimitiveRange& run : runs) {
      device::Hit hit{0, run.first, instance, 0, 0};
      if (device::layer_of<all>(scene, hit, glm::vec3(0)) != device::Layer::opaque) continue;
      for (; hit.primitive < run.end() && labels.size() < max_labels; ++hit.primitive) {
        if (device::surface_area<all>(scene, hit) >= area) break;
        labels.push_back(hit);
      }
    }
  };
  for (const auto* list : {&plan.quads, &plan.meshes}) {
    for (const ObjectPrimitives& entry : *list) add(flat_runs(entry.range, faces, scene), device::none);
  }
  std::vector<std::vector<PrimitiveRange>> instanced;
  instanced.reserve(plan.rigid_meshes());
  for (const InstancedMesh& mesh : std::span(plan.instanced_meshes).first(plan.rigid_meshes()))
    instanced.push_back(flat_runs(mesh.range, faces, scene));
  for (std::uint32_t i = 0; i < plan.instances.size(); ++i) {
    const ObjectPrimitives& entry = plan.instances[i];
    const bool rigid_mesh = entry.instanced_mesh >= 0 && entry.instanced_mesh < std::ssize(instanced);
    if (!rigid_mesh || (plan.moving[entry.object] && !with_moving)) continue;
    // The trace of thickness that a flat instance has is far below this.
    const glm::mat3& linear = scene.instances[i].to_world.linear;
    const float size = glm::length(linear[0]) + glm::length(linear[1]) + glm::length(linear[2]);
    const bool pressed_flat = std::abs(glm::determinant(linear)) < 1e-7F * size * size * size;
    add(pressed_flat ? std::span(&entry.range, 1) : instanced[entry.instanced_mesh], i);
  }
  return labels;
}

void rank_quads(std::span<const Face> faces, SceneBuffer& buffer, SceneView& view) {
  view.ranked_quads = buffer.append<device::RankedQuad>(view.accel.brute_force_quads);
  const std::span<device::RankedQuad> ranked = buffer[view.ranked_quads];
  const SceneView scene = bind_offsets(view, buffer.bytes().data());
  for (std::uint32_t i = 0; i < ranked.size(); ++i) ranked[i] = {scene.quads[i], i};

  // Each takes the plane of the largest that it lies in.
  std::ranges::sort(ranked, {},
                    [&](const auto& quad) { return std::pair(-scene.surface_areas[quad.primitive], quad.primitive); });
  for (auto quad = ranked.begin(); quad != ranked.end(); ++quad) {
    const auto larger = std::find_if(ranked.begin(), quad, [&](const device::RankedQuad& other) {
      return are_coplanar(faces[quad->primitive], faces[other.primitive]);
    });
    quad->quad.height = larger->quad.height;
  }
  std::ranges::sort(ranked, [&](const device::RankedQuad& a, const device::RankedQuad& b) {
    return device::outranks<0>(scene, {0, a.primitive, device::none, 0, 0}, {0, b.primitive, device::none, 0, 0});
  });
}

}  // namespace cutrace
