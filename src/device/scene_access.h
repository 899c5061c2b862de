#pragma once

#include <cstddef>

#include "cutrace/records/scene_view.h"
#include "device/portable.h"

namespace cutrace::device {

/// Whether the scene has a feature. It is a constant false in code that is compiled without that feature.
template <Features Compiled>
CUTRACE_FN bool has(const SceneView& scene, Features feature) {
  return (Compiled & feature) != 0 && (scene.features & feature) != 0;
}

template <Features Compiled>
CUTRACE_FN const Lighting& lighting_of(const SceneView& scene, int view) {
  return has<Compiled>(scene, feature::view_lighting) ? scene.view_lightings[view] : scene.lighting;
}

/// The `count` records that start at a byte offset in the scene buffer.
template <class T>
CUTRACE_FN Span<T> in_buffer(const SceneView& scene, std::size_t offset, std::uint32_t count = 1) {
  assert(offset + count * sizeof(T) <= scene.buffer.size * sizeof(BufferLine));
  return {{.data = reinterpret_cast<const T*>(reinterpret_cast<const std::byte*>(scene.buffer.data) + offset)}, count};
}

}  // namespace cutrace::device
