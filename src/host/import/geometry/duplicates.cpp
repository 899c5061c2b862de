#include "host/import/geometry/duplicates.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace cutrace {
namespace {

/// A Bloom filter of one hash. It keeps every index whose key occurs twice, and at most about one in 8 of the others.
/// `turn` rotates the keys, so that a second pass uses other bits.
std::vector<std::uint32_t> sieve(std::span<const std::uint64_t> keys, std::size_t count, int turn, auto index_at) {
  const std::size_t words = std::bit_ceil(count / 8 + 1);
  struct Marks {
    std::uint64_t seen = 0;
    std::uint64_t repeated = 0;
  };
  std::vector<Marks> table(words);
  const auto key_at = [&](std::size_t i) { return std::rotr(keys[index_at(i)], turn); };
  // A large mesh's table is far beyond the caches.
  const auto place = [&](std::size_t i) {
    __builtin_prefetch(&table[(key_at(std::min(i + 32, count - 1)) >> 6) & (words - 1)]);
    return std::pair(&table[(key_at(i) >> 6) & (words - 1)], std::uint64_t{1} << (key_at(i) & 63));
  };
  for (std::size_t i = 0; i < count; ++i) {
    const auto [marks, bit] = place(i);
    marks->repeated |= marks->seen & bit;
    marks->seen |= bit;
  }
  std::vector<std::uint32_t> kept;
  for (std::size_t i = 0; i < count; ++i) {
    const auto [marks, bit] = place(i);
    if ((marks->repeated & bit) != 0) kept.push_back(index_at(i));
  }
  return kept;
}

}  // namespace

std::uint64_t point_key(const glm::vec3& point) {
  const glm::u64vec3 bits = glm::floatBitsToUint(point + 0.0F);  // The sum makes -0 into 0.
  return mix_bits(mix_bits(bits.x << 32 | bits.y) + bits.z + 1);
}

std::vector<std::vector<std::uint32_t>> find_duplicates(std::span<const std::uint64_t> keys) {
  const std::vector<std::uint32_t> rough = sieve(keys, keys.size(), 0, [](std::size_t i) { return i; });
  std::vector<std::pair<std::uint64_t, std::uint32_t>> suspects;
  for (const std::uint32_t index : sieve(keys, rough.size(), 32, [&](std::size_t i) { return rough[i]; })) {
    suspects.emplace_back(keys[index], index);
  }
  std::ranges::sort(suspects);
  std::vector<std::vector<std::uint32_t>> duplicates;
  for (std::size_t i = 1; i < suspects.size(); ++i) {
    if (suspects[i].first != suspects[i - 1].first) continue;
    if (duplicates.empty() || duplicates.back().back() != suspects[i - 1].second)
      duplicates.push_back({suspects[i - 1].second});
    duplicates.back().push_back(suspects[i].second);
  }
  return duplicates;
}

}  // namespace cutrace
