// A BVH that follows moving items by keeping its shape and changing its boxes.
#pragma once

#include "host/accel/wide_bvh.h"

namespace cutrace {

class RefittedBvh {
 public:
  /// The items' numbers rise in steps of one, here and in `refit`. There must be at least one.
  RefittedBvh(std::span<const PrimitiveRef> items, const LeafRule& rule);

  /// Takes as many items as before, in the same order. They may have moved, and may start at another number.
  void refit(std::span<const PrimitiveRef> items);

  /// Whether the items have moved so much since the build that a new BVH would be clearly faster.
  [[nodiscard]] bool decayed() const;

  [[nodiscard]] const WideBvh& bvh() const { return bvh_; }

 private:
  WideBvh bvh_;
  std::uint32_t first_number_;
  /// The summed area of all children's boxes over that of the items' own. A change of size leaves it as it is.
  double cost_ = 0;
  double built_cost_ = 0;
};

}  // namespace cutrace
