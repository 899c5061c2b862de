#include "host/render/learn/guide_training.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <cstdio>

#include "device/guide/guide.h"
#include "host/render/learn/lobe_fit.h"
#include "host/system/scoped_timer.h"

namespace cutrace {
namespace {

float tune2(const char* name, float usual) {
  const char* v = getenv(name);
  return v != nullptr ? atof(v) : usual;
}
const std::size_t max_cell_samples = tune2("T_CELL", 400);
const float ageing = tune2("T_AGE", 0.7F);
const float least_sure_light = 1 / tune2("T_FIRST", 7);
const double voxel_count = tune2("T_VOX", 32768);
const float t_pow = tune2("T_POW", 1);
const float t_cap = tune2("T_CAP", 100);
float shaped(float x) {
  x = std::min(x, t_cap);
  return t_pow == 1 ? x : std::pow(x, t_pow);
}

/// A vertex that led to light.
struct LitVertex {
  GuideSample sample;
  int layer;
  glm::ivec3 voxel;
};

/// A vertex whatever it led to.
struct AnyVertex {
  glm::vec3 position;
  int layer;
  float throughput;  // This is multiplied by the vertices that it stands for.
};

std::uint32_t cell_at(const LearnedGuide& guide, int layer, const glm::vec3& position) {
  return guide.grid[device::guide_index(guide.grid_shape, layer, device::guide_voxel(guide.grid_shape, position))];
}

/// Cubic voxels over nearly all of the vertices, since a few lie far away.
device::Guide grid_around(std::span<const LitVertex> vertices) {
  glm::vec3 low;
  glm::vec3 high;
  std::vector<float> values(vertices.size());
  for (int axis = 0; axis < 3; ++axis) {
    std::ranges::transform(vertices, values.begin(),
                           [&](const LitVertex& vertex) { return vertex.sample.position[axis]; });
    const auto nth = [&](std::size_t rank) {
      return std::ranges::nth_element(values, values.begin() + rank), values[rank];
    };
    low[axis] = nth(values.size() / 100);
    high[axis] = nth(values.size() - 1 - values.size() / 100);
  }
  const glm::dvec3 size = glm::max(high - low, std::max(device::max_component(high - low) / 64, 1e-10F));
  const double scale = std::cbrt(voxel_count / (size.x * size.y * size.z));
  return {.corner = glm::dvec3(low + high) / 2.0 - size / 2.0,
          .scale = glm::vec3(static_cast<float>(scale)),
          .size = glm::ceil(size * scale),
          .roulette_scale = 0.01F};
}

class GuideTrainer {
 public:
  /// Traces a round of paths under the present guide, and learns the next one.
  PilotSummary train(Pilot& pilot, std::size_t paths) {
    // A vertex is kept with a probability that follows its light, so that fitting takes a fraction of the time of
    // tracing.
    const auto threshold = static_cast<float>(light_per_path_ * tune2("T_THIN", 4));
    const float share = std::min(8192.0F / static_cast<float>(paths), 1.0F);
    for (LitVertex& vertex : lit_) vertex.sample.weight *= ageing;
    for (AnyVertex& vertex : any_) vertex.throughput *= ageing;
    double light = 0;
    const ScopedTimer timer("guide round");
    const PilotSummary summary =
        pilot.trace(paths, [&](const device::TrainingPath& path, float scale, std::uint32_t number) {
          for (std::uint32_t i = 0; i < path.vertices.size(); ++i) {
            const device::TrainingVertex& vertex = path.vertices[i];
            light += shaped(vertex.light * scale) * vertex.count;
            add(vertex, scale, threshold, share, device::unit_float(device::mix_bits(2 * number + i)));
          }
        });
    light_per_path_ = light / static_cast<double>(summary.paths);
    if (lit_.empty() || any_.empty()) return summary;
    const double traced = timer.seconds();
    guide_.grid_shape = grid_around(lit_);
    fit_cells();
    set_survival();
    pilot.scene().set_guide(guide_);
    if (getenv("T_LOG"))
      printf("paths %zu var %.3f ind %.3f bounces %.2f lit %zu cells %zu trace %.1f fit %.1f ms\n", summary.paths,
             summary.variance, summary.indirect_variance, summary.bounces, lit_.size(), guide_.cells.size(),
             traced * 1e3, (timer.seconds() - traced) * 1e3);
    return summary;
  }

  LearnedGuide take() { return std::move(guide_); }

 private:
  void add(const device::TrainingVertex& vertex, float scale, float threshold, float share, float u) {
    const float weight = shaped(vertex.light * scale) * vertex.count;
    const bool keeps_lit = weight > u * threshold;
    if (vertex.count == 0 || !(keeps_lit || u < share)) return;
    const glm::vec3 normal = vertex.normal != 0 ? device::unpack_direction(vertex.normal) : glm::vec3(0);
    const int layer = device::guide_layer(normal);
    if (u < share) any_.push_back({vertex.position, layer, vertex.throughput * vertex.count / share});
    if (!keeps_lit) return;
    const float diffuse_pdf = (vertex.normal != 0 ? std::abs(glm::dot(normal, vertex.direction)) : 0.25F) / device::pi;
    lit_.push_back(
        {{vertex.position, vertex.direction, 1 / vertex.distance, diffuse_pdf, std::max(weight, threshold)}, layer});
  }

  /// Cuts a box of voxels until each part has few enough vertices, and makes a cell of each part.
  void split(std::span<LitVertex> vertices, int layer, const glm::ivec3& low, const glm::ivec3& end,
             std::vector<std::span<LitVertex>>& cells) {
    glm::dvec3 sum(0);
    glm::dvec3 squares(0);
    for (const LitVertex& vertex : vertices) sum += vertex.voxel, squares += vertex.voxel * vertex.voxel;
    const glm::dvec3 mean = sum / std::max<double>(vertices.size(), 1);
    const glm::dvec3 spread = squares - sum * mean;
    const int axis = spread.x >= std::max(spread.y, spread.z) ? 0 : (spread.y >= spread.z ? 1 : 2);
    if (vertices.size() > max_cell_samples && spread[axis] > 0.5) {
      glm::ivec3 first_end = end;
      glm::ivec3 second_low = low;
      const int cut = first_end[axis] = second_low[axis] = static_cast<int>(mean[axis]) + 1;
      const auto second =
          std::ranges::partition(vertices, [&](const LitVertex& vertex) { return vertex.voxel[axis] < cut; });
      split({vertices.begin(), second.begin()}, layer, low, first_end, cells);
      return split(second, layer, second_low, end, cells);
    }
    for (int z = low.z; z < end.z; ++z) {
      for (int y = low.y; y < end.y; ++y)
        std::fill_n(&guide_.grid[device::guide_index(guide_.grid_shape, layer, {low.x, y, z})], end.x - low.x,
                    cells.size());
    }
    cells.push_back(vertices);
  }

  void fit_cells() {
    const device::Guide& shape = guide_.grid_shape;
    guide_.grid.resize(device::guide_index(shape, device::guide_layers, glm::ivec3(0)));
    for (LitVertex& vertex : lit_) vertex.voxel = device::guide_voxel(shape, vertex.sample.position);
    std::vector<std::span<LitVertex>> cells;
    std::span<LitVertex> rest = lit_;
    for (int layer = 0; layer < device::guide_layers; ++layer) {
      const auto later = std::ranges::partition(rest, [&](const LitVertex& vertex) { return vertex.layer == layer; });
      split({rest.begin(), later.begin()}, layer, glm::ivec3(0), shape.size, cells);
      rest = later;
    }
    const float voxel = 1 / shape.scale.x;
    guide_.cells.resize(cells.size());
    tbb::parallel_for(std::size_t{0}, cells.size(), [&](std::size_t i) {
      std::vector<GuideSample> samples;
      samples.reserve(cells[i].size());
      for (const LitVertex& vertex : cells[i]) {
        // The sky is only as far as makes no difference.
        float& nearness = samples.emplace_back(vertex.sample).nearness;
        nearness = std::clamp(nearness, 1e-3F / voxel, 1 / voxel);
      }
      guide_.cells[i] = fit_lobes(samples, voxel);
    });
  }

  /// A path goes on in proportion to the light that it can expect, as a share of its pixel's.
  void set_survival() {
    std::vector<glm::dvec2> cells(guide_.cells.size());  // The light, and the throughput that it took.
    glm::dvec2 all(0);
    for (const LitVertex& vertex : lit_) {
      cells[cell_at(guide_, vertex.layer, vertex.sample.position)].x += vertex.sample.weight;
      all.x += vertex.sample.weight;
    }
    for (const AnyVertex& vertex : any_) {
      cells[cell_at(guide_, vertex.layer, vertex.position)].y += vertex.throughput;
      all.y += vertex.throughput;
    }
    // Each cell is drawn toward the mean of all, as if it had a few more vertices of that kind.
    const glm::dvec2 prior = all * (10.0 / static_cast<double>(any_.size()));
    for (std::size_t i = 0; i < cells.size(); ++i)
      guide_.cells[i].survival = static_cast<float>((cells[i].x + prior.x) / (cells[i].y + prior.y) / least_sure_light);
  }

  LearnedGuide guide_;
  std::vector<LitVertex> lit_;
  std::vector<AnyVertex> any_;
  double light_per_path_ = 0.25;
};

}  // namespace

LearnedGuide train_guide(Pilot& pilot, PilotSummary& summary) {
  const std::size_t last = std::clamp<std::size_t>(pilot.all_pixels() * tune2("T_LAST", 4), 1 << 15, 1 << 18);
  GuideTrainer trainer;
  for (int halvings = tune2("T_ROUNDS", 4) - 1; halvings >= 0; --halvings)
    summary = trainer.train(pilot, last >> halvings);
  return trainer.take();
}

}  // namespace cutrace
