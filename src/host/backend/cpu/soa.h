// How a tile's paths are stored and looped over, so that clang turns plain scalar stages into vector code.
#pragma once

#include <cstddef>

#include "host/backend/cpu/simd.h"
#include "host/backend/cpu/tile_renderer.h"

// A stage is one loop with all that it calls inlined. Its references must be `__restrict`, so that what is the same
// for all paths is read once.
#define CUTRACE_STAGE __attribute__((noinline, flatten))

namespace cutrace::cpu {

inline constexpr int batch_paths = tile_pixels * tile_samples;

/// Each group of like paths is padded to whole chunks.
inline constexpr int max_groups = 41;

/// With room to spare. An odd count of cache lines keeps columns out of each other's sets.
inline constexpr int soa_size = batch_paths + (max_groups + 4) * chunk;

struct Range {
  int begin = 0;
  int end = 0;
};

CUTRACE_FN int whole_chunks(int count) { return (count + chunk - 1) / chunk * chunk; }

/// An array of T, stored word by word: first words together, then second words, and so on.
template <class T>
struct Soa {
  static constexpr int word_count = sizeof(T) / 4;
  alignas(64) uint32_t words[word_count][soa_size];

  CUTRACE_FN T operator[](std::ptrdiff_t index) const {
    uint32_t parts[word_count];
    CUTRACE_UNROLL
    for (int word = 0; word < word_count; ++word) parts[word] = words[word][index];
    T value;
    std::memcpy(static_cast<void*>(&value), parts, sizeof value);
    return value;
  }

  CUTRACE_FN void set(std::ptrdiff_t index, const T& value, bool wanted = true) {
    uint32_t parts[word_count];
    std::memcpy(parts, static_cast<const void*>(&value), sizeof value);
    CUTRACE_UNROLL
    for (int word = 0; word < word_count; ++word) words[word][index] = wanted ? parts[word] : words[word][index];
  }

  /// The columns of the member that lies so many bytes into a T.
  template <class Member>
  CUTRACE_FN Soa<Member>& part(std::size_t offset) {
    return *reinterpret_cast<Soa<Member>*>(column(offset));
  }

  /// The column of the word that lies so many bytes into a T.
  CUTRACE_FN uint32_t* column(std::size_t offset = 0) { return words[offset / 4]; }
};

/// The iterations must not depend on one another. With warnings as errors, the build fails if the loop stays scalar.
template <class Body>
CUTRACE_FN void for_lanes(Range range, const Body& body) {
  for (std::ptrdiff_t first = range.begin; first < range.end; first += chunk) {
#ifdef __clang__
#pragma clang loop vectorize(assume_safety) vectorize_width(vector_lanes) interleave_count(1) unroll(disable)
#endif
    for (std::ptrdiff_t lane = 0; lane < chunk; ++lane) CUTRACE_INLINED body(first + lane);
  }
}

/// A scalar loop. For records that lie scattered, it is several times as fast as a vector loop's gathers.
template <class Body>
CUTRACE_FN void for_each_lane(Range range, const Body& body) {
#ifdef __clang__
#pragma clang loop vectorize(disable) unroll(disable)
#endif
  for (std::ptrdiff_t lane = range.begin; lane < range.end; ++lane) CUTRACE_INLINED body(lane);
}

/// The paths for which a stage has work.
struct Selection {
  std::array<uint32_t, soa_size + chunk> indices;
  int count;

  /// `test` maps a chunk of a column to a comparison.
  template <class Test>
  CUTRACE_FN void select(const uint32_t* column, Range range, const Test& test) {
    int found = 0;
    for (int first = range.begin; first < range.end; first += chunk) {
      const uint32_t mask = move_mask(test(load<Words16>(column + first)));
      compress_store(&indices[found],
                     Words16{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15} + static_cast<uint32_t>(first),
                     mask);
      found += std::popcount(mask);
    }
    count = found;
  }

  CUTRACE_FN void select_any(const uint32_t* column, Range range, uint32_t bits) {
    select(column, range, [bits](const Words16& words) { return (words & bits) != 0; });
  }

  [[nodiscard]] const uint32_t* begin() const { return indices.data(); }
  [[nodiscard]] const uint32_t* end() const { return indices.data() + count; }
};

}  // namespace cutrace::cpu
