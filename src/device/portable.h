// All that differs between nvcc and a host compiler.
#pragma once

#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>
#include <cstdint>

// CUTRACE_INLINE marks a large lambda, which would keep all that it captures out of registers if it were called.
// CUTRACE_RARE marks a function that is too large to copy into all the loops that seldom need it.
#ifdef __CUDACC__
#define CUTRACE_FN __host__ __device__ __forceinline__
#define CUTRACE_INLINE __attribute__((always_inline))
#define CUTRACE_RARE __host__ __device__ __noinline__
#elif defined(CUTRACE_SANITIZE)
#define CUTRACE_FN inline  // Instrumented code takes minutes to compile if it is all inlined.
#define CUTRACE_INLINE
#define CUTRACE_RARE
#else
#define CUTRACE_FN inline __attribute__((always_inline))
#define CUTRACE_INLINE
#define CUTRACE_RARE __attribute__((noinline))
#endif

// A loop inside a stage must be unrolled whole, or clang cannot vectorise the stage.
#if defined(__CUDA_ARCH__) || (defined(__clang__) && !defined(__CUDACC__))
#define CUTRACE_UNROLL _Pragma("unroll")
#else
#define CUTRACE_UNROLL
#endif

// A loop that seldom runs twice is cheaper as it stands.
#ifdef __CUDA_ARCH__
#define CUTRACE_NO_UNROLL _Pragma("unroll 1")
#else
#define CUTRACE_NO_UNROLL
#endif

// A short loop in scalar code must stay a loop, or clang cannot vectorise it.
#if defined(__clang__) && !defined(__CUDACC__)
#define CUTRACE_VECTORIZE _Pragma("clang loop unroll(disable)")
#else
#define CUTRACE_VECTORIZE CUTRACE_UNROLL
#endif

namespace cutrace::device {

CUTRACE_FN float as_float(std::uint32_t bits) { return __builtin_bit_cast(float, bits); }
CUTRACE_FN std::uint32_t as_bits(float value) { return __builtin_bit_cast(std::uint32_t, value); }

/// Tells the compiler that the value lies at a multiple of 16 bytes, so that a GPU moves four words at a time.
template <class T>
CUTRACE_FN T& aligned(T& value) {
  return *static_cast<T*>(__builtin_assume_aligned(&value, 16));
}

#ifdef __CUDA_ARCH__

inline constexpr bool on_gpu = true;

CUTRACE_FN std::uint32_t active_lanes() { return __activemask(); }
CUTRACE_FN void wait_for_lanes(std::uint32_t lanes) { __syncwarp(lanes); }
CUTRACE_FN float min(float a, float b) { return fminf(a, b); }
CUTRACE_FN float max(float a, float b) { return fmaxf(a, b); }
CUTRACE_FN float inverse_sqrt(float x) { return rsqrtf(x); }
CUTRACE_FN int count_bits(std::uint32_t bits) { return __popc(bits); }
CUTRACE_FN std::uint32_t reverse_bits(std::uint32_t bits) { return __brev(bits); }
CUTRACE_FN float unfused_difference(float a, float b, float c, float d) { return __fmul_rn(a, b) - __fmul_rn(c, d); }
CUTRACE_FN float multiply_add(float a, float b, float c) { return __fmaf_rn(a, b, c); }
CUTRACE_FN std::uint32_t byte_selector(int byte) { return 0x7604 | byte << 4; }
CUTRACE_FN float byte_above_one(std::uint32_t word, std::uint32_t selector) {
  float value;
  asm("prmt.b32 %0, %1, 0x3f800000, %2;" : "=f"(value) : "r"(word), "r"(selector));
  return value;
}
CUTRACE_FN void atomic_add(std::uint64_t& sum, std::uint64_t term) {
  atomicAdd(reinterpret_cast<unsigned long long*>(&sum), term);
}

// Each of these is one instruction from sm_90 on.
CUTRACE_FN int max_of_three(int a, int b, int c) { return __vimax3_s32(a, b, c); }
CUTRACE_FN int min_of_three(int a, int b, int c) { return __vimin3_s32(a, b, c); }

// The compiler would select a mask and then apply it, which takes an instruction more than a predicate does.
CUTRACE_FN void clear_bits_if(bool condition, std::uint32_t& word, std::uint32_t bits) {
  asm("{.reg .pred p; setp.ne.u32 p, %1, 0; @p and.b32 %0, %0, %2;}" : "+r"(word) : "r"(int{condition}), "r"(~bits));
}

#else

inline constexpr bool on_gpu = false;

CUTRACE_FN std::uint32_t active_lanes() { return 1; }
CUTRACE_FN void wait_for_lanes(std::uint32_t /*lanes*/) {}
/// If `a` is not a number, the result is `b`.
CUTRACE_FN float min(float a, float b) { return a < b ? a : b; }
CUTRACE_FN float max(float a, float b) { return a > b ? a : b; }
CUTRACE_FN float inverse_sqrt(float x) { return 1 / std::sqrt(x); }
CUTRACE_FN int count_bits(std::uint32_t bits) { return std::popcount(bits); }

CUTRACE_FN std::uint32_t reverse_bits(std::uint32_t bits) {
#if defined(__clang__) && !defined(__CUDACC__)
  return __builtin_bitreverse32(bits);
#else
  bits = (bits & 0x55555555) << 1 | (bits >> 1 & 0x55555555);
  bits = (bits & 0x33333333) << 2 | (bits >> 2 & 0x33333333);
  return __builtin_bswap32((bits & 0x0f0f0f0f) << 4 | (bits >> 4 & 0x0f0f0f0f));
#endif
}

/// Returns a b - c d with both products rounded, so that swapping them negates the result exactly. The build lets the
/// host compiler fuse only within an expression.
template <class Real>
CUTRACE_FN Real unfused_difference(Real a, Real b, Real c, Real d) {
  const Real first = a * b;
  const Real second = c * d;
  return first - second;
}

/// Returns a b + c, which is fused either at every call or at none.
template <class Real, class Factor>
CUTRACE_FN Real multiply_add(Real a, Factor b, Real c) {
  return a * b + c;
}

/// Names one of a word's four bytes to `byte_above_one`.
CUTRACE_FN std::uint32_t byte_selector(int byte) { return 8 * byte; }

/// Returns 1 + (one byte of the word) / 32768 by moving the byte into a mantissa, which is cheaper than a conversion.
CUTRACE_FN float byte_above_one(std::uint32_t word, std::uint32_t selector) {
  return as_float(0x3f800000 | (word >> selector & 0xff) << 8);
}

CUTRACE_FN void atomic_add(std::uint64_t& sum, std::uint64_t term) {
  std::atomic_ref(sum).fetch_add(term, std::memory_order_relaxed);
}

CUTRACE_FN int max_of_three(int a, int b, int c) { return std::max(std::max(a, b), c); }
CUTRACE_FN int min_of_three(int a, int b, int c) { return std::min(std::min(a, b), c); }

CUTRACE_FN void clear_bits_if(bool condition, std::uint32_t& word, std::uint32_t bits) {
  if (condition) word &= ~bits;
}

#endif

}  // namespace cutrace::device
