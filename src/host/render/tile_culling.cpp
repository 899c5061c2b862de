#include "host/render/tile_culling.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <cmath>

#include "host/bake/plan.h"
#include "host/scene/deform.h"

namespace cutrace {
namespace {

constexpr int grid_cells = 20;

/// Each triangle grows the box of the cell that its middle lies in.
void add_mesh_boxes(const Mesh& mesh, double time, const glm::dmat4& matrix, const Bounds& extent,
                    CullingBoxes& cells) {
  const glm::vec3 start = 2.0 * extent.min;
  const glm::vec3 scale = grid_cells / 2.0 / glm::max(extent.max - extent.min, 1e-30);
  std::vector<glm::vec3> points;
  points.reserve(mesh.positions.size());
  std::vector<glm::vec3> deformed;
  for (const glm::vec3& position : positions_at(mesh, time, deformed))
    points.emplace_back(matrix * glm::dvec4(position, 1));
  for (const glm::uvec3& triangle : mesh.triangles) {
    const glm::vec3 low = glm::min(glm::min(points[triangle.x], points[triangle.y]), points[triangle.z]);
    const glm::vec3 high = glm::max(glm::max(points[triangle.x], points[triangle.y]), points[triangle.z]);
    const glm::ivec3 cell = glm::clamp((low + high - start) * scale, 0.0F, grid_cells - 1.0F);
    Bounds& box = cells[(cell.z * grid_cells + cell.y) * grid_cells + cell.x];
    box.add(low);
    box.add(high);
  }
}

void mark_visible(const CullingBoxes& boxes, const View& view, const TraceSettings& settings, std::uint8_t* marks) {
  constexpr double nearest = 0.01;
  const FilmLayout& layout = settings.layout;
  const glm::dvec2 size(layout.width, layout.height);
  const double focal_length = size.y / (view.height ? *view.height : 2 * std::tan(glm::radians(view.fov) / 2));
  const glm::dvec2 scale = glm::dvec2(view.pixel_aspect, -1) * focal_length;
  const glm::dvec2 axis = size * (0.5 + glm::dvec2(-view.shift.x, view.shift.y));
  const glm::dvec2 reach = (size + glm::abs(2.0 * axis - size)) / glm::abs(scale);
  // The margin covers the filter's radius, and the rounding of rays, which grows with the angle from the axis.
  const double margin =
      (settings.filter == Filter::box ? 0.25 : 2.25) +
      2e-5 * std::max(scale.x, focal_length) *
          (view.height ? 1 + glm::length(view.to_world[3]) + glm::length(reach) : 1 + glm::dot(reach, reach));
  const glm::dmat4 to_camera = glm::inverse(view.to_world);
  for (const Bounds& box : boxes) {
    Bounds seen;
    for (int corner = 0; corner < 8; ++corner) {
      const glm::bvec3 high((corner & 1) != 0, (corner & 2) != 0, (corner & 4) != 0);
      const glm::dvec3 point = to_camera * glm::dvec4(glm::mix(box.min, box.max, high), 1);
      seen.add({axis + glm::dvec2(point) * scale / (view.height ? 1 : -point.z), -point.z});
    }
    if (seen.min.z < nearest) {
      std::fill_n(marks, layout.tiles_per_view(), 1);
      return;
    }
    const glm::ivec2 first = glm::clamp(glm::dvec2(seen.min) - margin, glm::dvec2(0), size) / double{tile_side};
    const glm::ivec2 end =
        glm::ceil(glm::clamp(glm::dvec2(seen.max) + margin, glm::dvec2(0), size) / double{tile_side});
    for (int y = first.y; y < end.y; ++y) std::fill_n(marks + y * layout.tiles_across() + first.x, end.x - first.x, 1);
  }
}

/// Returns false if there is something other than meshes to be seen, or the budget of triangles and vertices runs out.
bool add_pose_boxes(const Scene& scene, double time, const Bounds& extent, std::int64_t& budget, CullingBoxes& cells) {
  const std::vector<glm::dmat4> matrices = world_matrices(scene, time);
  for (std::size_t i = 0; i < matrices.size(); ++i) {
    const Shape& shape = scene.objects[i].shape;
    const PointLight* bulb = bulb_of(shape);
    const bool unseen = bulb != nullptr ? bulb->radius.at(time) == 0
                                        : std::holds_alternative<Group>(shape) || std::holds_alternative<Sun>(shape);
    if (unseen) continue;
    const auto* instance = std::get_if<MeshInstance>(&shape);
    if (instance == nullptr) return false;
    const Mesh& mesh = scene.meshes[instance->mesh];
    budget -= std::ssize(mesh.triangles) + std::ssize(mesh.positions);
    if (budget < 0) return false;
    add_mesh_boxes(mesh, time, matrices[i] * shape_matrix(scene, shape, time), extent, cells);
  }
  return true;
}

}  // namespace

CullingBoxes culling_boxes(const Scene& scene, std::span<const double> times, const Bounds& extent) {
  // Copies of a mesh cost the BVH nothing, and must not cost much here.
  std::int64_t budget = 50'000'000;
  CullingBoxes cells(grid_cells * grid_cells * grid_cells);
  if (!std::ranges::all_of(times, [&](double time) { return add_pose_boxes(scene, time, extent, budget, cells); }))
    return {};
  std::erase_if(cells, [](const Bounds& box) { return box.empty(); });
  // The points were rounded to floats, here and in the bake.
  const glm::dvec3 rounding(1e-6 * (glm::length(extent.min) + glm::length(extent.max)));
  for (Bounds& box : cells) box = {box.min - rounding, box.max + rounding};
  return cells;
}

void cull_tiles(std::vector<std::uint32_t>& tiles, const CullingBoxes& boxes, std::span<const View> views,
                const TraceSettings& settings) {
  if (boxes.empty()) return;
  std::vector<std::uint8_t> marks(settings.layout.tiles());
  tbb::parallel_for(0, settings.layout.views, [&](int view) {
    mark_visible(boxes, views[view], settings, &marks[view * settings.layout.tiles_per_view()]);
  });
  std::erase_if(tiles, [&](std::uint32_t tile) { return marks[tile] == 0; });
}

}  // namespace cutrace
