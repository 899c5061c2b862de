// Burley 2020, "Practical hash-based Owen scrambling": every pair of dimensions is the first two of Sobol's sequence,
// shuffled and scrambled in its own way. Unlike there, a path's first pairs have shuffles that stratify them together.
#pragma once

#include "device/arithmetic.h"

namespace cutrace::device {

CUTRACE_FN uint32_t mix_bits(uint32_t x) {
  x = (x ^ x >> 16) * 0x21f0aaad;
  x = (x ^ x >> 15) * 0x735a2d97;
  return x ^ x >> 15;
}

/// Makes another seed from one whose bits are mixed already, for which one round is enough.
CUTRACE_FN uint32_t next_seed(uint32_t seed) {
  seed *= 0x9e3779bb;
  return seed ^ seed >> 16;
}

/// Maps random bits to [0, 1).
CUTRACE_FN float unit_float(uint32_t bits) {
  return static_cast<float>(static_cast<std::int32_t>(bits >> 8)) * epsilon;
}

/// Flips each bit by a hash of those below it: Owen's scramble of the reversed number. The constants are from Nathan
/// Vegdahl's "Building a better LK hash".
CUTRACE_FN uint32_t scramble(uint32_t x, uint32_t seed) {
  x ^= x * 0x3d20adea;
  x = (x + seed) * (seed >> 16 | 1);
  x ^= x * 0x05526c56;
  return x ^ x * 0x53a22864;
}

/// Sobol's second dimension with its bits reversed: the index times Pascal's triangle, modulo 2.
CUTRACE_FN uint32_t second_dimension(uint32_t index) {
  index ^= index >> 1 & 0x55555555;
  index ^= index >> 2 & 0x33333333;
  index ^= index >> 4 & 0x0f0f0f0f;
  index ^= index >> 8 & 0x00ff00ff;
  return index ^ index >> 16;
}

/// What a pair of random numbers is for. Those from `light` to `choices` are drawn anew at each bounce.
/// `wavelength` is drawn once. It and `flight` have the numbers that `pixel` and `lens` would have at the next bounce.
enum class Dimension : std::uint8_t {
  pixel,
  lens,
  time,
  light,
  light_point,
  scatter,
  choices,
  opacity,
  wavelength,
  flight
};

/// The masks of a pair's `linear_shuffle`, or 0 if its shuffle is random. A search chose them for the least variance of
/// products of the pairs that a path uses together, at 4 to 256 samples. The pixel's masks change nothing.
CUTRACE_FN uint32_t shuffle_masks(Dimension dimension, int bounce) {
  const auto at_bounces = [bounce](uint32_t first, uint32_t second = 0, uint32_t third = 0) {
    const uint32_t later = bounce == 2 ? third : 0;
    const uint32_t after_first = bounce == 1 ? second : later;
    return bounce == 0 ? first : after_first;
  };
  if (dimension == Dimension::pixel) return at_bounces(1);
  if (dimension == Dimension::lens) return at_bounces(0xac1cd8b0);
  if (dimension == Dimension::time) return at_bounces(0xa2f08080);
  if (dimension == Dimension::light) return at_bounces(0xc62048c0, 0x7a4cc810, 0x36fcf0e0);
  if (dimension == Dimension::scatter) return at_bounces(0x14f098e0, 0x16f478a0, 0x9a5810d0);
  return dimension == Dimension::choices ? at_bounces(0xfe9cf090, 0x348cd0c0, 0xccc0b050) : 0;
}

/// Multiplies a reversed index below 256 by a triangular matrix, modulo 2. Each byte of the masks gives one factor.
CUTRACE_FN uint32_t linear_shuffle(uint32_t x, uint32_t masks) {
  x ^= x << 1 & masks;
  x ^= x << 2 & masks << 8;
  x ^= x << 3 & masks << 16;
  return x ^ (x << 4 & masks << 24);
}

/// The random numbers of one sample of one pixel.
struct Sampler {
  uint32_t key;
  uint32_t reversed_sample;

  [[nodiscard]] CUTRACE_FN vec2 get_2d(Dimension dimension, int bounce = 0) const {
    const uint32_t seed = mix_bits(key + (static_cast<uint32_t>(dimension) + 8 * bounce) * 0x9e3779b9);
    // The index's higher bits are always shuffled at random, or two pairs would keep step forever.
    const uint32_t masks = shuffle_masks(dimension, bounce);
    const uint32_t low_bits = masks != 0 ? reversed_sample & 0xff000000 : 0;
    const uint32_t index = reverse_bits(scramble(reversed_sample ^ low_bits, seed) ^ linear_shuffle(low_bits, masks));
    const uint32_t x_seed = next_seed(seed);
    return {unit_float(reverse_bits(scramble(index, x_seed))),
            unit_float(reverse_bits(scramble(second_dimension(index), next_seed(x_seed))))};
  }
};

CUTRACE_FN Sampler make_sampler(uint32_t key, uint32_t sample) { return {key, reverse_bits(sample)}; }

}  // namespace cutrace::device
