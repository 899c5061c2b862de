#include "host/render/learn/guide_training.h"

#include <algorithm>

#include "device/guide/guide.h"
#include "host/render/learn/guide_fit.h"

namespace cutrace {
namespace {

/// The vertices of all rounds so far. Fitting takes longer for a vertex than tracing does, so only some are kept.
class TrainingSet {
 public:
  PilotSummary add_round(Pilot& pilot, std::size_t paths) {
    // Earlier rounds had a worse guide, and so are noisier.
    constexpr float ageing = 0.7F;
    for (LitVertex& vertex : lit_) vertex.sample.weight *= ageing;
    for (AnyVertex& vertex : any_) vertex.throughput *= ageing;
    any_share_ = std::min(8192 / static_cast<float>(paths), 1.0F);
    light_ = 0;
    const PilotSummary summary = pilot.trace(paths, [&](const device::TrainingPath& path, float scale) {
      for (const device::TrainingVertex& vertex : path.vertices) add(vertex, scale);
    });
    sure_weight_ = static_cast<float>(5 * light_ / static_cast<double>(summary.paths));
    return summary;
  }

  LearnedGuide fit() { return lit_.empty() || any_.empty() ? LearnedGuide{} : fit_guide(lit_, any_); }

 private:
  void add(const device::TrainingVertex& vertex, float scale) {
    const float weight = std::min(vertex.light * scale, max_light) * vertex.count;
    light_ += weight;
    const float u = device::unit_float(device::mix_bits(++seen_));
    const bool keeps_lit = weight > u * sure_weight_;
    const bool keeps_any = vertex.count > 0 && u < any_share_;
    if (!keeps_lit && !keeps_any) return;
    const glm::vec3 normal = vertex.normal != 0 ? device::unpack_direction(vertex.normal) : glm::vec3(0);
    const int layer = device::guide_layer(normal);
    if (keeps_any) any_.push_back({vertex.position, layer, vertex.throughput * vertex.count / any_share_});
    if (!keeps_lit) return;
    const float diffuse_pdf = (vertex.normal != 0 ? std::abs(glm::dot(normal, vertex.direction)) : 0.25F) / device::pi;
    lit_.push_back(
        {{vertex.position, vertex.direction, 1 / vertex.distance, diffuse_pdf, std::max(weight, sure_weight_)}, layer});
  }

  /// One firefly must not take all of a cell's lobes.
  static constexpr float max_light = 100;

  std::vector<LitVertex> lit_;
  std::vector<AnyVertex> any_;
  float sure_weight_ = 1;  // A lit vertex with less is kept only by chance.
  float any_share_ = 1;
  double light_ = 0;
  std::uint32_t seen_ = 0;
};

}  // namespace

bool needs_guide(const Pilot& pilot, const PilotSummary& plain) {
  // A few fireflies are mostly from glossy bounces, which are not guided. So they count only if they swamp all else.
  return plain.even_variance * pilot.bounce_cost() > 0.26 || plain.indirect_variance > 10;
}

LearnedGuide train_guide(Pilot& pilot, std::size_t first_paths, bool rare_light, PilotSummary& summary) {
  TrainingSet vertices;
  summary = vertices.add_round(pilot, first_paths);
  if (!rare_light && !needs_guide(pilot, summary)) return {};
  // The rarer the light, the more there is to gain from knowing it well.
  const int rounds = rare_light || summary.indirect_variance > 5 ? 5 : 4;
  for (int round = 1;; ++round) {
    LearnedGuide guide = vertices.fit();
    pilot.scene().set_guide(guide);
    if (round == rounds || !pilot.go_on()) return guide;
    summary = vertices.add_round(pilot, first_paths << round);
  }
}

}  // namespace cutrace
