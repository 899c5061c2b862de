#pragma once

#include <cstddef>

#include "cutrace/records/scene_view.h"
#include "device/portable.h"

namespace cutrace::device {

/// Whether the scene has a feature. A constant false in code compiled for a set that lacks it.
template <Features Compiled>
CUTRACE_FN bool has(const SceneView& scene, Features feature) {
  return (Compiled & feature) != 0 && (scene.features & feature) != 0;
}

/// What lies so many bytes into the block.
template <class T>
CUTRACE_FN const T* in_buffer(const SceneView& scene, std::size_t bytes) {
  return reinterpret_cast<const T*>(scene.buffer.data + bytes);
}

}  // namespace cutrace::device
