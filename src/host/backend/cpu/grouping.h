// Sorts traced paths by what they hit, and squeezes out the dead, so that each stage runs on full vectors of like work.
#pragma once

#include "host/backend/cpu/batch.h"

namespace cutrace::cpu {

/// How the contact is found.
enum class HitShape : std::uint8_t { quad, sphere, triangle, instanced_triangle, instanced_sphere };
inline constexpr uint32_t hit_shape_count = 5;

// A group is lobe x hit_shape_count + form, or one of these.
inline constexpr uint32_t missed = bsdf_type_count * hit_shape_count;
inline constexpr uint32_t dead = missed + 1;
static_assert(dead <= max_groups);

/// Where each group begins and ends, in whole chunks.
struct Groups {
  std::array<int, dead + 1> starts;

  [[nodiscard]] Range of(uint32_t group) const { return {starts[group], starts[group + 1]}; }
  [[nodiscard]] Range of(BsdfType type) const {
    return {before(type).end, starts[(static_cast<uint32_t>(type) + 1) * hit_shape_count]};
  }
  [[nodiscard]] Range before(BsdfType type) const { return {0, starts[static_cast<uint32_t>(type) * hit_shape_count]}; }
  [[nodiscard]] Range hits() const { return {0, starts[missed]}; }
};

template <Features F>
CUTRACE_STAGE void classify(const SceneView& __restrict scene, Batch& __restrict batch, Range range, bool last,
                            bool sky_seen) {
  const uint32_t miss = sky_seen ? missed : dead;

  for_lanes(range, [&](std::ptrdiff_t lane) {
    const Hit hit = batch.paths.traced.hits[lane];
    uint32_t group = hit.distance > 0 ? miss : dead;
    HitMaterial found{0, 0};
    if (hit.found()) {
      found.material = material_of<F>(scene, hit);
      found.traits = scene.materials[found.material].traits;
      const bool triangle = hit.primitive >= scene.first_triangle;
      uint32_t shape = (hit.primitive >= scene.quads.size ? 1 : 0) + (triangle ? 1 : 0);
      if (in_instance<F>(hit))
        shape = static_cast<uint32_t>(triangle ? HitShape::instanced_triangle : HitShape::instanced_sphere);
      constexpr auto absorber = static_cast<uint32_t>(BsdfType::absorber);
      const uint32_t type = last ? absorber : found.traits & trait::bsdf_type_mask;
      group = type != absorber || (found.traits & trait::emits) != 0 ? type * hit_shape_count + shape : dead;
    }
    batch.groups.set(lane, group);
    batch.paths.materials.set(lane, found);
  });
}

/// Moves one group's paths to `grouped`, from `start` on. Returns where they end.
inline int move_group(Batch& batch, uint32_t group, Range range, int start) {
  using Column = uint32_t[soa_size];
  constexpr int column_count = sizeof(Paths) / sizeof(Column);
  const auto* from = reinterpret_cast<const Column*>(&batch.paths);
  auto* to = reinterpret_cast<Column*>(&batch.grouped);
  int end = start;
  for (int first = range.begin; first < range.end; first += chunk) {
    const uint32_t mask = move_mask(load<Words16>(batch.groups.column() + first) == group);
    if (mask == 0) continue;
    CUTRACE_UNROLL
    for (int column = 0; column < column_count; ++column)
      compress_store(&to[column][end], load<Words16>(&from[column][first]), mask);
    end += std::popcount(mask);
  }
  // The padding repeats a real path, so that all its indices are valid, but carries nothing.
  for (int column = 0; column < column_count; ++column) store(&to[column][end], Words16{} + to[column][start]);
  for (std::size_t word = 0; word < 3; ++word)
    store(batch.grouped.cargo.column(offsetof(Cargo, throughput) + 4 * word) + end, Words16{});
  return whole_chunks(end);
}

inline Groups group_paths(const SceneView& scene, Batch& batch, Range range, bool last, bool sky_seen) {
  (scene.instances.size > 0 ? classify<feature::instances> : classify<0>)(scene, batch, range, last, sky_seen);
  std::uint64_t present = 0;
  for (int lane = range.begin; lane < range.end; ++lane) present |= std::uint64_t{1} << batch.groups[lane];
  Groups groups{};
  for (uint32_t group = 0; group < dead; ++group) {
    const int start = groups.starts[group];
    groups.starts[group + 1] = (present >> group & 1) != 0 ? move_group(batch, group, range, start) : start;
  }
  return groups;
}

}  // namespace cutrace::cpu
