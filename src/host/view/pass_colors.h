#pragma once

#include "cutrace/picture.h"
#include "host/render/aov_table.h"

namespace cutrace::view {

/// Replaces a picture's colours by one of its AOVs, scaled for the eye. The picture must have that AOV, and ids.
void show_pass(const AovKind& kind, Picture& picture);

}  // namespace cutrace::view
