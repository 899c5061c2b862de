#pragma once

#include <ranges>
#include <string_view>

#include "cutrace/load.h"

namespace cutrace {

/// The names of the axes, in the order of UpAxis.
inline constexpr std::string_view axis_names = "x|y|z|-x|-y|-z";

inline std::string_view axis_name(UpAxis axis) {
  auto names = std::views::split(axis_names, '|');
  const auto name = *std::ranges::next(names.begin(), static_cast<int>(axis));
  return {name.begin(), name.end()};
}

}  // namespace cutrace
