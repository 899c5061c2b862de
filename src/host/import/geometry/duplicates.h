// Finds faces and points that lie in one place, at the cost of a few nanoseconds for each that does not.
#pragma once

#include <cstdint>
#include <glm/glm.hpp>
#include <span>
#include <vector>

namespace cutrace {

/// The last step of SplitMix64, after which each bit depends on all of the input's.
inline std::uint64_t mix_bits(std::uint64_t bits) {
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

/// A hash that is equal for equal points. A sum of these is a face's key, whichever corner comes first.
std::uint64_t point_key(const glm::vec3& point);

/// Returns the indices, in rising order, of each key that occurs more than once.
std::vector<std::vector<std::uint32_t>> find_duplicates(std::span<const std::uint64_t> keys);

}  // namespace cutrace
