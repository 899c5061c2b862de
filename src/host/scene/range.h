#pragma once

namespace cutrace {

/// The square of anything larger would overflow the floats that a device computes in.
inline constexpr double largest_number = 1e18;

/// The values that a number, or each number of a vector, may have.
struct Range {
  double min = -largest_number;
  double max = largest_number;
  bool open = false;     ///< The ends themselves are not allowed.
  bool repeats = true;   ///< In a scene file, one number may stand for a whole vector.
  bool nonzero = false;  ///< A vector of zeros is not allowed.
};

inline constexpr Range any_number{};
inline constexpr Range coordinates{.repeats = false};
inline constexpr Range directions{.repeats = false, .nonzero = true};
inline constexpr Range not_negative{.min = 0};
inline constexpr Range positive{.min = 0, .open = true};
inline constexpr Range zero_to_one{.min = 0, .max = 1};

}  // namespace cutrace
