#pragma once

#include <array>
#include <optional>

#include "host/accel/refit.h"
#include "host/bake/plan.h"

namespace cutrace {

/// The BVH of meshes whose vertices move. A frame refits the first of these that has not decayed by then: the BVH of
/// the pose at time 0, that of the pose at the nearest half second, and one of its own. So which BVH a frame gets
/// depends on its time alone, and not on the frames before it.
class DeformingBvh {
 public:
  /// A mesh, in its own space or else in the world.
  struct Part {
    const Mesh* mesh = nullptr;
    int object = -1;  ///< The object that places it in the world, or -1.
  };

  /// The parts' triangles are consecutive primitives.
  DeformingBvh(const Scene& scene, const Plan& plan, std::vector<Part> parts, const LeafRule& rule)
      : scene_(&scene), plan_(&plan), parts_(std::move(parts)), rule_(rule) {}

  /// Chooses the BVH for the frame at `time`, and fits it to the triangles in the scene buffer.
  void start_frame(double time, const TriangleSource& triangles, const PrimitiveRange& range);
  /// Fits the same BVH to the triangles of another step of that frame.
  void refit(const TriangleSource& triangles, const PrimitiveRange& range);

  [[nodiscard]] const WideBvh& bvh() const { return anchors_[chosen_].tree->bvh(); }

 private:
  /// A BVH with the time of the pose that it was built for.
  struct Anchor {
    double time = 0;
    std::optional<RefittedBvh> tree;
  };

  void read_items(const TriangleSource& triangles, const PrimitiveRange& range);
  [[nodiscard]] std::vector<PrimitiveRef> items_at(double time) const;

  const Scene* scene_;
  const Plan* plan_;
  std::vector<Part> parts_;
  LeafRule rule_;
  std::vector<PrimitiveRef> items_;
  std::array<Anchor, 3> anchors_;
  std::size_t chosen_ = 0;
};

}  // namespace cutrace
