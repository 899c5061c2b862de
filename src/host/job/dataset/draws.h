// What a data set draws at random. A draw depends on nothing but its arguments, so it is the same in any run or shard.
#pragma once

#include <cstdint>
#include <string_view>

#include "host/system/fingerprint.h"

namespace cutrace {

/// What a number is drawn for. New purposes go at the end, since a stored data set goes on with these.
enum class Draw : std::uint8_t { noise, turn, elevation, distance, fov, direction, lighting };

/// `name` is the model's folder.
inline std::uint64_t draw_bits(std::string_view name, int view, Draw purpose) {
  return Fingerprint().add_bytes(name).add(view, purpose).value();
}

inline double to_fraction(std::uint64_t bits) { return static_cast<double>(bits >> 11) * 0x1p-53; }

struct Interval {
  double least = 0;
  double most = 0;

  [[nodiscard]] double at(double fraction) const { return least + (most - least) * fraction; }
};

/// A sequence of numbers that also depends on the seed.
class Draws {
 public:
  Draws(std::string_view name, int view, Draw purpose, std::uint64_t seed) {
    hash_.add(draw_bits(name, view, purpose), seed);
  }

  double next(const Interval& range = {0, 1}) { return range.at(to_fraction(hash_.add(0).value())); }

 private:
  Fingerprint hash_;
};

}  // namespace cutrace
