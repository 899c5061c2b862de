// How a tile's paths are stored and looped over, so that clang turns plain scalar stages into vector code.
#pragma once

#include "host/backend/cpu/simd.h"
#include "host/backend/cpu/tile_renderer.h"

// A stage is one loop with all that it calls inlined. Its references must be `__restrict`, so that what is the same
// for all paths is read once.
#define CUTRACE_STAGE __attribute__((noinline, flatten))

namespace cutrace::cpu {

inline constexpr int batch_paths = tile_pixels * sample_block;

/// Each group of like paths is padded to whole chunks.
inline constexpr int max_groups = 52;

/// The lanes of a column, with room for padding. An odd count of cache lines spreads columns over the cache sets.
inline constexpr int soa_size = batch_paths + (max_groups + 5) * chunk;

/// The index of a path in the columns.
using Lane = std::ptrdiff_t;

struct Range {
  int begin = 0;
  int end = 0;
};

CUTRACE_FN int whole_chunks(int count) { return (count + chunk - 1) / chunk * chunk; }

/// An array of T as a structure of arrays: a column of all first words, one of all second words, and so on.
template <class T>
struct Soa {
  static_assert(sizeof(T) % 4 == 0);
  static constexpr int word_count = sizeof(T) / 4;
  alignas(64) uint32_t words[word_count][soa_size];

  CUTRACE_FN T operator[](Lane index) const {
    assert(index >= 0 && index < soa_size);
    uint32_t parts[word_count];
    CUTRACE_UNROLL
    for (int word = 0; word < word_count; ++word) parts[word] = words[word][index];
    T value;
    std::memcpy(static_cast<void*>(&value), parts, sizeof value);
    return value;
  }

  CUTRACE_FN void set(Lane index, const T& value, bool wanted = true) {
    assert(index >= 0 && index < soa_size);
    uint32_t parts[word_count];
    std::memcpy(parts, static_cast<const void*>(&value), sizeof value);
    CUTRACE_UNROLL
    for (int word = 0; word < word_count; ++word) words[word][index] = wanted ? parts[word] : words[word][index];
  }

  /// Sets each lane to the first bytes at `address_of(lane)`. That is several times as fast as a vector loop's gathers.
  template <class AddressOf>
  CUTRACE_FN void gather(Range range, const AddressOf& address_of) {
    static_assert(word_count % 4 == 0);
    for (Lane first = range.begin; first < range.end; first += chunk) {
      std::array<const uint32_t*, chunk> records;
      CUTRACE_UNROLL
      for (int i = 0; i < chunk; ++i) {
        CUTRACE_INLINED records[i] = reinterpret_cast<const uint32_t*>(address_of(first + i));
      }
      for (int word = 0; word < word_count; word += 4) {
        const auto columns = load_transposed([&](int i) { return records[i] + word; });
        for (int i = 0; i < 4; ++i) store(&words[word + i][first], columns[i]);
      }
    }
  }

  /// The columns of one member of T.
  template <class Member, class Owner>
  CUTRACE_FN Soa<Member>& part(Member Owner::* member) {
    const T sample{};
    const auto offset = reinterpret_cast<const char*>(&(sample.*member)) - reinterpret_cast<const char*>(&sample);
    return *reinterpret_cast<Soa<Member>*>(words[offset / 4]);
  }
};

/// A vector loop, whose iterations must be independent. With warnings as errors, the build fails if it stays scalar.
template <class Body>
CUTRACE_FN void for_lanes(Range range, const Body& body) {
  for (Lane first = range.begin; first < range.end; first += chunk) {
#if defined(__clang__) && defined(NDEBUG)
#pragma clang loop vectorize(assume_safety) vectorize_width(vector_lanes) interleave_count(1) unroll(disable)
#endif
    for (Lane lane = 0; lane < chunk; ++lane) CUTRACE_INLINED body(first + lane);
  }
}

/// Like `for_lanes`, but on two chunks at a time. A body that is one long chain of results then waits half as much.
template <class Body>
CUTRACE_FN void for_lanes_interleaved(Range range, const Body& body) {
  // Only AVX-512 has the registers for that.
#if defined(__clang__) && defined(NDEBUG) && defined(__AVX512F__)
  for (; range.begin + 2 * chunk <= range.end; range.begin += 2 * chunk) {
#pragma clang loop vectorize(assume_safety) vectorize_width(vector_lanes) interleave_count(2) unroll(disable)
    for (Lane lane = 0; lane < 2 * chunk; ++lane) CUTRACE_INLINED body(range.begin + lane);
  }
#endif
  for_lanes(range, body);
}

/// A scalar loop. For records that lie scattered, it is several times as fast as a vector loop's gathers.
template <class Body>
CUTRACE_FN void for_each_lane(Range range, const Body& body) {
#ifdef __clang__
#pragma clang loop vectorize(disable) unroll(disable)
#endif
  for (Lane lane = range.begin; lane < range.end; ++lane) CUTRACE_INLINED body(lane);
}

/// A list of the lanes for which a scalar loop has work.
struct Selection {
  std::array<uint32_t, soa_size + chunk> indices;
  int count;

  /// Selects the lanes in which the column has any of the bits set.
  CUTRACE_FN void select(const Soa<uint32_t>& column, Range range, uint32_t bits) {
    assert(range.end <= soa_size);
    constexpr Words16 offsets{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    int found = 0;
    for (int first = range.begin; first < range.end; first += chunk) {
      const uint32_t mask = move_mask((load<Words16>(&column.words[0][first]) & bits) != 0);
      compress_store(&indices[found], offsets + static_cast<uint32_t>(first), mask);
      found += std::popcount(mask);
    }
    count = found;
  }

  [[nodiscard]] const uint32_t* begin() const { return indices.data(); }
  [[nodiscard]] const uint32_t* end() const { return indices.data() + count; }
};

}  // namespace cutrace::cpu
