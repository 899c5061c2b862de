// Decimal numbers, rounded as Assimp and tinyobjloader round them, which is not always to the nearest value. A stored
// checkpoint holds a hash of a model's values, so their last bits must not change.
#pragma once

#include <string_view>

namespace cutrace {

/// In both, `word` is a finite number that `parse_number` accepts.
double round_like_tinyobjloader(std::string_view word);

template <class Real>
Real round_like_assimp(std::string_view word);

}  // namespace cutrace
