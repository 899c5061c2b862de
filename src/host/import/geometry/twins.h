// Finds faces and points that lie in one place, at the cost of a few nanoseconds for each that does not.
#pragma once

#include <cstdint>
#include <glm/glm.hpp>
#include <span>
#include <vector>

namespace cutrace {

/// Equal for equal points. A sum of these is a face's key, whichever corner comes first.
std::uint64_t point_key(const glm::vec3& point);

/// For each key that stands more than once, its indices in rising order.
std::vector<std::vector<std::uint32_t>> find_twins(std::span<const std::uint64_t> keys);

}  // namespace cutrace
