#include "host/accel/binary_bvh.h"

#include <tbb/parallel_invoke.h>

#include <algorithm>
#include <array>
#include <atomic>

namespace cutrace {
namespace {

using Int4 = std::int32_t __attribute__((vector_size(16)));

constexpr int max_bins = 32;
constexpr std::size_t max_heap_bytes = 8 << 20;
constexpr std::size_t parallel_items = 2048;
constexpr std::size_t max_binned_items = 2048;  // A sample of this size finds a split well enough.
constexpr float split_cost = 0.4F;              // The cost of one more child in a wide node, in item tests.

struct ItemRange {
  std::span<PrimitiveRef> items;
  Aabb box;
  Aabb centers;

  explicit ItemRange(std::span<PrimitiveRef> span) : items(span) {
    Aabb all;
    Aabb middles;
    for (const PrimitiveRef& item : span) {
      all.add(item.box);
      middles.add(item.box.doubled_center());
    }
    box = all;
    centers = middles;
  }
};

struct Binning {
  int count;
  Float4 start;
  Float4 scale{};

  explicit Binning(const ItemRange& range)
      : count(static_cast<int>(std::min<std::size_t>(max_bins, 4 + range.items.size() / 8))), start(range.centers.low) {
    const Float4 size = range.centers.high - start;
    for (int axis = 0; axis < 3; ++axis) scale[axis] = size[axis] > 1e-30F ? 0.999F * count / size[axis] : 0;
  }

  [[nodiscard]] Float4 bin_position(const PrimitiveRef& item) const {
    return (item.box.doubled_center() - start) * scale;
  }
};

struct Split {
  float cost = Aabb::endless;
  int axis = -1;
  int bin = 0;  ///< The first bin on the far side.
};

Split cheapest_split(const ItemRange& range, const Binning& binning, const LeafRule& rule) {
  struct Bin {
    Float4 low;
    Float4 high;
  };
  std::array<std::array<Bin, 3>, max_bins> bins;  // only those in use are set
  std::array<Int4, max_bins> counts;
  for (int bin = 0; bin < binning.count; ++bin) {
    bins[bin].fill({Aabb{}.low, Aabb{}.high});
    counts[bin] = Int4{};
  }
  const std::size_t stride = range.items.size() / max_binned_items | 1;
  for (std::size_t i = 0; i < range.items.size(); i += stride) {
    const Aabb box = range.items[i].box;
    const Int4 indices = __builtin_convertvector(binning.bin_position(range.items[i]), Int4);
    for (int axis = 0; axis < 3; ++axis) {
      Bin& bin = bins[indices[axis]][axis];
      bin = {bin.low < box.low ? bin.low : box.low, bin.high > box.high ? bin.high : box.high};
      ++reinterpret_cast<std::int32_t*>(&counts[indices[axis]])[axis];
    }
  }

  // `cost_with` adds a bin to a side, and returns the side's SAH cost on all three axes. An empty side's is NaN.
  struct Side {
    std::array<Aabb, 3> boxes;
    Int4 count{};
  };
  const int rounding = rule.tested_together ? static_cast<int>(rule.max_items) - 1 : 0;
  const auto cost_with = [&](Side& side, int bin) {
    std::array<Float4, 3> size;
    for (int axis = 0; axis < 3; ++axis) {
      side.boxes[axis].add({bins[bin][axis].low, bins[bin][axis].high});
      size[axis] = side.boxes[axis].high - side.boxes[axis].low;
    }
    side.count += counts[bin];
    const auto along = [&](int i) { return Float4{size[0][i], size[1][i], size[2][i], 0}; };
    const Float4 areas = along(0) * along(1) + (along(0) + along(1)) * along(2);
    return areas * __builtin_convertvector((side.count + rounding) & ~rounding, Float4);
  };
  std::array<Float4, max_bins> far_costs;
  Side far;
  for (int bin = binning.count - 1; bin > 0; --bin) far_costs[bin] = cost_with(far, bin);
  Side near;
  Float4 least = Aabb{}.low;
  Int4 best{};
  for (int bin = 1; bin < binning.count; ++bin) {
    const Float4 cost = cost_with(near, bin - 1) + far_costs[bin];
    best = cost < least ? Int4{} + bin : best;
    least = cost < least ? cost : least;
  }
  Split best_split;
  for (int axis = 0; axis < 3; ++axis) {
    if (least[axis] < best_split.cost) best_split = {least[axis], axis, best[axis]};
  }
  return best_split;
}

/// Partitions the items with no branch to mispredict, and returns how many are on the near side.
std::size_t partition_at(std::span<PrimitiveRef> items, const Binning& binning, const Split& best_split) {
  const float start = binning.start[best_split.axis];
  const float scale = binning.scale[best_split.axis];
  const auto limit = static_cast<float>(best_split.bin);
  std::size_t middle = 0;
  for (PrimitiveRef& item : items) {
    const auto* lanes = reinterpret_cast<const float*>(&item) + best_split.axis;
    const bool near = (lanes[0] + lanes[4] - start) * scale < limit;
    std::swap(item, items[middle]);
    middle += near ? 1 : 0;
  }
  return middle;
}

std::size_t partition_in_halves(const ItemRange& range) {
  const Float4 size = range.centers.high - range.centers.low;
  const int axis = size[0] > std::max(size[1], size[2]) ? 0 : (size[1] > size[2] ? 1 : 2);
  const std::size_t middle = range.items.size() / 2;
  std::ranges::nth_element(range.items, range.items.begin() + middle, {},
                           [axis](const PrimitiveRef& item) { return float{item.box.doubled_center()[axis]}; });
  return middle;
}

struct BinaryBuilder {
  BinaryBvh::Node* nodes;
  const PrimitiveRef* first_item;
  LeafRule rule;
  std::atomic<std::uint32_t> node_count = 1;

  /// Partitions the items and returns where the second child starts, or 0 if they should be a leaf.
  [[nodiscard]] std::size_t split(const ItemRange& range, std::uint32_t levels_left) const {
    const std::size_t count = range.items.size();
    const bool fits = count <= rule.max_items;
    if (count == 1 || (fits && rule.tested_together)) return 0;
    // Halving is sure to end within the levels that are left.
    if (count > std::size_t{1} << (levels_left - 1) || (count == 2 && !fits)) return partition_in_halves(range);
    const Binning binning(range);
    const Split best_split = cheapest_split(range, binning, rule);
    if (fits && !(best_split.cost < (static_cast<float>(count) - split_cost) * range.box.half_area())) return 0;
    return best_split.axis < 0 ? partition_in_halves(range) : partition_at(range.items, binning, best_split);
  }

  void build(std::uint32_t index, std::span<PrimitiveRef> items, std::uint32_t levels_left) {
    const ItemRange range(items);
    const std::size_t middle = split(range, levels_left);
    if (middle == 0) {
      nodes[index] = {range.box, static_cast<std::uint32_t>(items.data() - first_item),
                      static_cast<std::uint32_t>(items.size()), 0};
      return;
    }
    const std::uint32_t first = node_count.fetch_add(2, std::memory_order_relaxed);
    const auto near = [&] { build(first, items.first(middle), levels_left - 1); };
    const auto far = [&] { build(first + 1, items.subspan(middle), levels_left - 1); };
    if (items.size() > parallel_items) {
      tbb::parallel_invoke(near, far);
    } else {
      near();
      far();
    }
    nodes[index] = {range.box, first, 0, 1 + std::max(nodes[first].height, nodes[first + 1].height)};
  }
};

}  // namespace

BinaryBvh::BinaryBvh(std::span<PrimitiveRef> items, const LeafRule& rule, std::uint32_t max_height) {
  const std::size_t bytes = 2 * items.size() * sizeof(Node);
  if (bytes <= max_heap_bytes) {
    small_storage_ = std::make_unique_for_overwrite<std::byte[]>(bytes);
  } else {
    large_storage_.reserve(bytes);
  }
  nodes_ = reinterpret_cast<Node*>(small_storage_ ? small_storage_.get() : large_storage_.data());
  BinaryBuilder builder{nodes_, items.data(), rule};
  builder.build(0, items, max_height);
  size_ = builder.node_count;
}

}  // namespace cutrace
