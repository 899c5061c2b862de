#pragma once

#include <cstdint>

namespace cutrace {

/// The two encodings of the wide tree: float bounds for a CPU, and 80-byte nodes for a GPU.
enum class TreeFormat : std::uint8_t { plain, compressed };

struct SceneView {};

}  // namespace cutrace
