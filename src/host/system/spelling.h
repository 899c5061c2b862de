#pragma once

#include <cstddef>
#include <string_view>

namespace cutrace {

/// How many letters must be added, dropped, changed or swapped to make one of the other. Case does not count.
std::size_t edit_distance(std::string_view a, std::string_view b);

}  // namespace cutrace
