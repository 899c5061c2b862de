// What an input may ask for. Each is far above real use, and is checked before the memory is taken.
#pragma once

#include <cstddef>

namespace cutrace::limits {

inline constexpr std::size_t image_side = 65'536;
inline constexpr std::size_t image_pixels = std::size_t{1} << 29;  ///< 32,768 x 16,384.
inline constexpr std::size_t triangles = 500'000'000;              ///< Stored ones, in one file.
inline constexpr std::size_t polygon_corners = 100'000;
inline constexpr std::size_t morph_offsets = 200'000'000;  ///< Vertices times the targets that move, in one file.
inline constexpr std::size_t vertex_joints = 16;           ///< A vertex that has more follows the strongest.
inline constexpr std::size_t objects = 20'000'000;         ///< Instances and groups.
inline constexpr std::size_t repeated_nodes = 1'000'000;   ///< Further copies of the nodes that several parents share.
inline constexpr std::size_t nesting = 256;                ///< The depth of groups, nodes and brackets.
inline constexpr std::size_t scatter_count = 10'000'000;
inline constexpr std::size_t scene_file_bytes = 1'000'000'000;
inline constexpr std::size_t frames = 1'000'000;

}  // namespace cutrace::limits
