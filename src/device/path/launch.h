// What a launch of the path kernel or the AOV kernel is given.
#pragma once

#include "device/path/matte_path.h"

namespace cutrace::device {

struct Launch {
  SceneView scene;
  TraceSettings settings;
  const uint32_t* tiles;
  uint32_t tile_count;
  SampleRange samples;
  TrainingPath* training = nullptr;  ///< A pilot's launch has one block of samples, and fills these pixel by pixel.

  [[nodiscard]] Features features() const {
    return training != nullptr || matte_traits(scene, settings) != 0 ? feature::all : scene.features;
  }

  /// The launch's pixels are numbered tile after tile.
  [[nodiscard]] CUTRACE_FN uint32_t pixel_count() const { return tile_count * tile_pixels; }
  [[nodiscard]] CUTRACE_FN Pixel pixel(uint32_t index) const {
    return pixel_of(settings.layout, tiles[index / tile_pixels], static_cast<int>(index % tile_pixels));
  }

  /// A task is one block of samples of one pixel. Tasks are numbered by block, and then by pixel.
  [[nodiscard]] CUTRACE_FN uint32_t task_count() const { return samples.blocks(sample_block) * pixel_count(); }
  [[nodiscard]] CUTRACE_FN SampleRange task_samples(uint32_t task) const {
    return samples.block(task / pixel_count(), sample_block);
  }

  /// Each sample's radiance and coverage are stored apart, by sample and then by pixel, and are summed afterward. So
  /// the order in which paths end does not change the sums.
  [[nodiscard]] CUTRACE_FN uint32_t result_index(uint32_t pixel_index, uint32_t sample) const {
    return (sample - samples.first) * pixel_count() + pixel_index;
  }
};

/// The sets of features that the kernel is compiled for, the leanest first. The fourth is for imported models, and the
/// fifth for those under a data set's lamps. The last has no pool of paths. A scene has either BVHs or mesh boxes, and
/// a kernel with the code of both would have too few registers for traversal.
inline constexpr Features with_bvhs = feature::all & ~(feature::mesh_boxes | feature::volumes | feature::learned);
inline constexpr Features relighting = feature::shadowless_lights | feature::view_lighting;
inline constexpr std::array<Features, 10> kernel_variants{
    0,
    feature::bvh,
    feature::bvh | feature::instances,
    with_bvhs & ~(feature::motion | feature::extended | relighting),
    with_bvhs & ~(feature::motion | feature::extended),
    with_bvhs & ~(feature::extended | relighting),
    with_bvhs,
    (with_bvhs & ~feature::bvh) | feature::mesh_boxes,
    (with_bvhs & ~(feature::motion | feature::extended | relighting)) | feature::learned,
    feature::all};

/// Calls `visit` with the first variant that has all of the features, as a std::integral_constant.
template <std::size_t Index = 0, class Visit>
auto with_kernel_variant(Features features, const Visit& visit) {
  constexpr Features variant = kernel_variants[Index];
  if constexpr (Index + 1 < kernel_variants.size()) {
    if ((features & ~variant) != 0) return with_kernel_variant<Index + 1>(features, visit);
  }
  return visit(std::integral_constant<Features, variant>{});
}

}  // namespace cutrace::device
