#include "host/render/learn/guide_fit.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <numeric>

#include "device/guide/guide.h"

namespace cutrace {
namespace {

constexpr double voxel_count = 32768;
/// With fewer, the lobes of a cell would fit the noise.
constexpr std::size_t max_cell_vertices = 500;
/// A path that can expect this share of its pixel's light always goes on.
constexpr double sure_light = 1.0 / 7;

/// Cubic voxels over nearly all of the vertices, since a few lie far away.
device::Guide grid_around(std::span<const LitVertex> vertices) {
  const std::size_t stride = vertices.size() / 2048 + 1;
  std::vector<float> values((vertices.size() + stride - 1) / stride);
  const auto nth = [&](std::size_t rank) {
    std::ranges::nth_element(values, values.begin() + static_cast<std::ptrdiff_t>(rank));
    return values[rank];
  };
  glm::vec3 low;
  glm::vec3 high;
  for (int axis = 0; axis < 3; ++axis) {
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = vertices[i * stride].sample.position[axis];
    low[axis] = nth(values.size() / 100);
    high[axis] = nth(values.size() - 1 - values.size() / 100);
  }
  const glm::dvec3 size = glm::max(high - low, std::max(device::max_component(high - low) / 64, 1e-10F));
  const double scale = std::cbrt(voxel_count / (size.x * size.y * size.z));
  return {.corner = glm::dvec3(low + high) / 2.0 - size / 2.0,
          .scale = static_cast<float>(scale),
          .size = glm::ceil(size * scale),
          .roulette_scale = 0.01F};
}

using Cells = std::vector<std::span<LitVertex>>;

/// Cuts a box of voxels until each part has few enough vertices, and makes a cell of each part.
void split_box(std::span<LitVertex> vertices, int layer, const glm::ivec3& low, const glm::ivec3& end,
               LearnedGuide& guide, Cells& cells) {
  glm::dvec3 sum(0);
  glm::dvec3 squares(0);
  for (const LitVertex& vertex : vertices) sum += vertex.voxel, squares += vertex.voxel * vertex.voxel;
  const glm::dvec3 mean = sum / std::max(static_cast<double>(vertices.size()), 1.0);
  const glm::dvec3 spread = squares - sum * mean;
  const int across_x = spread.y >= spread.z ? 1 : 2;
  const int axis = spread.x >= spread[across_x] ? 0 : across_x;
  if (vertices.size() > max_cell_vertices && spread[axis] > 0.5) {
    glm::ivec3 first_end = end;
    glm::ivec3 second_low = low;
    const int cut = first_end[axis] = second_low[axis] = static_cast<int>(mean[axis]) + 1;
    const auto second =
        std::ranges::partition(vertices, [&](const LitVertex& vertex) { return vertex.voxel[axis] < cut; });
    split_box({vertices.begin(), second.begin()}, layer, low, first_end, guide, cells);
    split_box(second, layer, second_low, end, guide, cells);
    return;
  }
  for (int z = low.z; z < end.z; ++z) {
    for (int y = low.y; y < end.y; ++y)
      std::fill_n(&guide.grid[device::guide_index(guide.grid_shape, layer, {low.x, y, z})], end.x - low.x,
                  cells.size());
  }
  cells.push_back(vertices);
}

/// Fills the grid, and returns the vertices of each cell.
Cells make_cells(std::span<LitVertex> vertices, LearnedGuide& guide) {
  const device::Guide& shape = guide.grid_shape;
  guide.grid.resize(device::guide_index(shape, device::guide_layers, glm::ivec3(0)));
  for (LitVertex& vertex : vertices) vertex.voxel = device::guide_voxel(shape, vertex.sample.position);
  Cells cells;
  for (int layer = 0; layer < device::guide_layers; ++layer) {
    const auto later = std::ranges::partition(vertices, [&](const LitVertex& vertex) { return vertex.layer == layer; });
    split_box({vertices.begin(), later.begin()}, layer, glm::ivec3(0), shape.size, guide, cells);
    vertices = later;
  }
  return cells;
}

/// A path goes on in proportion to the light that it can expect, as a share of its pixel's.
void set_survival(const Cells& lit, std::span<const AnyVertex> any, LearnedGuide& guide) {
  std::vector<glm::dvec2> sums(lit.size());  // The light of each cell, and the throughput that it took.
  for (std::size_t i = 0; i < lit.size(); ++i) {
    for (const LitVertex& vertex : lit[i]) sums[i].x += vertex.sample.weight;
  }
  for (const AnyVertex& vertex : any) {
    const glm::ivec3 voxel = device::guide_voxel(guide.grid_shape, vertex.position);
    sums[guide.grid[device::guide_index(guide.grid_shape, vertex.layer, voxel)]].y += vertex.throughput;
  }
  // Each cell is drawn toward the mean of all, as if it had ten more vertices of that kind.
  const glm::dvec2 prior =
      std::accumulate(sums.begin(), sums.end(), glm::dvec2(0)) * (10.0 / static_cast<double>(any.size()));
  for (std::size_t i = 0; i < sums.size(); ++i)
    guide.cells[i].survival = static_cast<float>((sums[i].x + prior.x) / (sums[i].y + prior.y) / sure_light);
}

}  // namespace

LearnedGuide fit_guide(std::span<LitVertex> lit, std::span<const AnyVertex> any) {
  LearnedGuide guide{grid_around(lit)};
  const Cells cells = make_cells(lit, guide);
  const float voxel = 1 / guide.grid_shape.scale;
  guide.cells.resize(cells.size());
  tbb::parallel_for(std::size_t{0}, cells.size(), [&](std::size_t i) {
    std::vector<RadianceSample> samples(cells[i].size());
    std::ranges::transform(cells[i], samples.begin(), [&](LitVertex vertex) {
      // The sky is only so far away that the cell's size makes no difference.
      vertex.sample.nearness = std::clamp(vertex.sample.nearness, 1e-3F / voxel, 1 / voxel);
      return vertex.sample;
    });
    guide.cells[i] = fit_lobes(samples, voxel);
  });
  set_survival(cells, any, guide);
  return guide;
}

}  // namespace cutrace
