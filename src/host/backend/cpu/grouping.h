// Sorts traced paths by what they hit and drops the ended ones, so that each stage runs on full vectors of like work.
#pragma once

#include "host/backend/cpu/batch.h"

namespace cutrace::cpu {

/// The cases of `eval_surface_point`, each of which has a loop of its own.
enum class HitShape : std::uint8_t { quad, sphere, triangle, instanced_sphere, instanced_triangle };
inline constexpr uint32_t hit_shape_count = 5;

constexpr uint32_t group_of(BsdfType type, uint32_t shape) {
  return static_cast<uint32_t>(type) * hit_shape_count + shape;
}
// After the groups of hits come those of the rays that see the sky, and of the paths with nothing left to do.
inline constexpr uint32_t missed = bsdf_type_count * hit_shape_count;
inline constexpr uint32_t dead = missed + 1;
static_assert(dead <= max_groups);

/// The lanes of each group, in whole chunks.
struct Groups {
  std::array<int, dead + 1> starts;

  [[nodiscard]] Range of(uint32_t group) const { return {starts[group], starts[group + 1]}; }
  [[nodiscard]] Range of(BsdfType type) const { return {before(type).end, starts[group_of(type, hit_shape_count)]}; }
  [[nodiscard]] Range before(BsdfType type) const { return {0, starts[group_of(type, 0)]}; }
  [[nodiscard]] Range hits() const { return {0, starts[missed]}; }
};

template <Features F>
CUTRACE_STAGE void classify(CUTRACE_STAGE_INPUTS) {
  for_lanes(range, [&](Lane lane) {
    const PathState path = batch.paths.states[lane];
    const Hit hit = batch.paths.hits[lane];
    uint32_t group = hit.distance > 0 && sees_sky(scene.lighting, settings, path) ? missed : dead;
    HitMaterial material{0, 0};
    if ((F & feature::volumes) != 0 && ends_in_medium(hit)) {
      material = {batch.paths.materials[lane].index, static_cast<uint32_t>(BsdfType::medium)};
      group = group_of(BsdfType::medium, 0);
    }
    if (hit.found()) {
      material.index = material_of<F>(scene, hit);
      material.traits = scene.materials[material.index].traits;
      const uint32_t shape = (hit.primitive >= scene.quads.size ? 1 : 0) +
                             (hit.primitive >= scene.first_triangle ? 1 : 0) + (in_instance<F>(hit) ? 2 : 0);
      const BsdfType type = bsdf_type_for(settings, path, material.traits);
      const bool needs_surface = (material.traits & (trait::emits | trait::backface_culling)) != 0;
      group = type != BsdfType::absorber || needs_surface ? group_of(type, shape) : dead;
    }
    batch.keys.set(lane, group);
    batch.paths.materials.set(lane, material);
  });
}

/// Copies one group's paths to `grouped`, from the lane `start` on. Returns the lane at which the next group starts.
inline int move_group(Batch& batch, uint32_t group, Range range, int start) {
  using Column = uint32_t[soa_size];
  constexpr int column_count = sizeof(Paths) / sizeof(Column);
  const auto* from = reinterpret_cast<const Column*>(&batch.paths);
  auto* to = reinterpret_cast<Column*>(&batch.grouped);
  int end = start;
  for (int first = range.begin; first < range.end; first += chunk) {
    const uint32_t mask = move_mask(load<Words16>(&batch.keys.words[0][first]) == group);
    if (mask == 0) continue;
    CUTRACE_UNROLL
    for (int column = 0; column < column_count; ++column)
      compress_store(&to[column][end], load<Words16>(&from[column][first]), mask);
    end += std::popcount(mask);
  }
  // The padding repeats a real path, so that all its indices are valid, but it has no throughput.
  assert(end + chunk <= soa_size);
  for (int column = 0; column < column_count; ++column) store(&to[column][end], Words16{} + to[column][start]);
  for (Column& column : batch.grouped.states.part(&PathState::throughput).words) store(&column[end], Words16{});
  return whole_chunks(end);
}

inline Groups group_paths(CUTRACE_STAGE_INPUTS) {
  const auto stage = scene.volumes.scatter      ? classify < feature::instances | feature::volumes >
                     : scene.instances.size > 0 ? classify<feature::instances>
                                                : classify<0>;
  stage(scene, settings, batch, range);
  std::uint64_t present = 0;
  for (int lane = range.begin; lane < range.end; ++lane) present |= std::uint64_t{1} << batch.keys[lane];
  Groups groups{};
  for (uint32_t group = 0; group < dead; ++group) {
    const int start = groups.starts[group];
    groups.starts[group + 1] = (present >> group & 1) != 0 ? move_group(batch, group, range, start) : start;
  }
  return groups;
}

}  // namespace cutrace::cpu
