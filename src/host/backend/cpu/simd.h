// The few vector operations that no compiler finds by itself, for each instruction set.
#pragma once

#include <immintrin.h>

#include <array>
#include <cstring>

#include "device/portable.h"

// Inlines the calls in the statement that follows. g++ does the same for a whole stage by `flatten`.
#ifdef __clang__
#define CUTRACE_INLINED [[clang::always_inline]]
#else
#define CUTRACE_INLINED
#endif

namespace cutrace::cpu {

using std::uint32_t;
using Words4 = uint32_t __attribute__((vector_size(16)));
using Floats8 = float __attribute__((vector_size(32)));
using Words8 = uint32_t __attribute__((vector_size(32)));

#if defined(__AVX512F__)
inline constexpr const char* instruction_set = "AVX-512";
inline constexpr int vector_lanes = 16;
#elif defined(__AVX2__)
inline constexpr const char* instruction_set = "AVX2";
inline constexpr int vector_lanes = 8;
#else
inline constexpr const char* instruction_set = "SSE2";
inline constexpr int vector_lanes = 4;
#endif

/// Stages work on whole chunks of so many paths.
inline constexpr int chunk = 16;
using Floats16 = float __attribute__((vector_size(64)));
using Words16 = uint32_t __attribute__((vector_size(64)));

template <class Vector>
CUTRACE_FN Vector load(const void* address) {
  Vector vector;
  std::memcpy(&vector, address, sizeof vector);
  return vector;
}

template <class Vector>
CUTRACE_FN void store(void* address, const Vector& vector) {
  std::memcpy(address, &vector, sizeof vector);
}

CUTRACE_FN Floats8 broadcast(float x) { return Floats8{x, x, x, x, x, x, x, x}; }

/// If either is not a number, the result is `b`.
template <class Floats>
CUTRACE_FN Floats lesser(Floats a, Floats b) {
  return a < b ? a : b;
}
template <class Floats>
CUTRACE_FN Floats greater(Floats a, Floats b) {
  return a > b ? a : b;
}

CUTRACE_FN float least_lane(Floats8 lanes) {
  lanes = lesser(lanes, __builtin_shufflevector(lanes, lanes, 4, 5, 6, 7, 0, 1, 2, 3));
  lanes = lesser(lanes, __builtin_shufflevector(lanes, lanes, 2, 3, 0, 1, 6, 7, 4, 5));
  return lanes[0] < lanes[1] ? lanes[0] : lanes[1];
}

/// Returns a bit for each lane in which a vector comparison came out true.
template <class Comparison>
CUTRACE_FN uint32_t move_mask(const Comparison& truth) {
#if defined(__AVX512F__)
  if constexpr (sizeof truth == 64) return _mm512_movepi32_mask(load<__m512i>(&truth));
  return _mm256_movepi32_mask(load<__m256i>(&truth));
#else
  uint32_t bits = 0;
  for (int lane = 0; lane < static_cast<int>(sizeof truth / 4); lane += vector_lanes) {
    const float* part = reinterpret_cast<const float*>(&truth) + lane;
#if defined(__AVX2__)
    bits |= _mm256_movemask_ps(load<__m256>(part)) << lane;
#else
    bits |= _mm_movemask_ps(load<__m128>(part)) << lane;
#endif
  }
  return bits;
#endif
}

/// Lane i of the result is the lane that the low three bits of order[i] name.
template <class Vector>
CUTRACE_FN Vector permute(Vector vector, Words8 order) {
#if defined(__AVX2__)
  return Vector(_mm256_permutevar8x32_epi32(__m256i(vector), __m256i(order)));
#else
  Vector result;
  for (int lane = 0; lane < 8; ++lane) result[lane] = vector[order[lane] & 7];
  return result;
#endif
}

/// For each 8-bit mask, the positions of its set bits, a byte each.
inline constexpr auto packed_orders = [] {
  std::array<std::uint64_t, 256> orders{};
  for (uint32_t mask = 0; mask < 256; ++mask) {
    for (int lane = 7; lane >= 0; --lane)
      orders[mask] = (mask >> lane & 1) != 0 ? orders[mask] << 8 | lane : orders[mask];
  }
  return orders;
}();

/// Stores the lanes that the mask picks one after another. It may write as many words as there are lanes.
CUTRACE_FN void compress_store(void* address, Words8 words, uint32_t mask) {
#if defined(__AVX512F__)
  store(address, _mm256_maskz_compress_epi32(mask, __m256i(words)));
#elif defined(__AVX2__)
  store(address, permute(words, Words8(_mm256_cvtepu8_epi32(_mm_cvtsi64_si128(packed_orders[mask])))));
#else
  for (auto* next = static_cast<uint32_t*>(address); mask != 0; mask &= mask - 1)
    store(next++, uint32_t{words[std::countr_zero(mask)]});
#endif
}

CUTRACE_FN void compress_store(void* address, const Words16& words, uint32_t mask) {
#if defined(__AVX512F__)
  store(address, _mm512_maskz_compress_epi32(mask, __m512i(words)));
#else
  const auto* halves = reinterpret_cast<const uint32_t*>(&words);
  compress_store(address, load<Words8>(halves), mask & 0xff);
  compress_store(static_cast<uint32_t*>(address) + std::popcount(mask & 0xff), load<Words8>(halves + 8), mask >> 8);
#endif
}

/// Loads four words from each of a chunk's addresses. Returns all the first words, all the second words, and so on.
template <class AddressOf>
CUTRACE_FN std::array<Words16, 4> load_transposed(const AddressOf& address_of) {
  const auto pair = [&](int i) {
    return __builtin_shufflevector(load<Words4>(address_of(i)), load<Words4>(address_of(i + 4)), 0, 1, 2, 3, 4, 5, 6,
                                   7);
  };
  const auto row = [&](int i) {
    return __builtin_shufflevector(pair(i), pair(i + 8), 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
  };
  // Two perfect shuffles transpose each square of four by four words.
  const auto shuffle = [](const std::array<Words16, 4>& rows) {
    const auto low = [](const Words16& a, const Words16& b) {
      return __builtin_shufflevector(a, b, 0, 16, 1, 17, 4, 20, 5, 21, 8, 24, 9, 25, 12, 28, 13, 29);
    };
    const auto high = [](const Words16& a, const Words16& b) {
      return __builtin_shufflevector(a, b, 2, 18, 3, 19, 6, 22, 7, 23, 10, 26, 11, 27, 14, 30, 15, 31);
    };
    return std::array{low(rows[0], rows[2]), high(rows[0], rows[2]), low(rows[1], rows[3]), high(rows[1], rows[3])};
  };
  return shuffle(shuffle({row(0), row(1), row(2), row(3)}));
}

/// Calls `visit` with the number of each set bit.
template <class Bits, class Visit>
CUTRACE_FN void for_bits(Bits bits, const Visit& visit) {
  for (; bits != 0; bits &= bits - 1) CUTRACE_INLINED visit(std::countr_zero(bits));
}

}  // namespace cutrace::cpu
