#pragma once

#include "host/import/import.h"

namespace cutrace {

/// Finds the shells that draw a toon model's outlines: single-sided surfaces that are inside out and lie close around
/// another. Such a shell would keep all light from the body within, so it gets a material that only the camera sees.
void mark_outline_shells(Import& import);

}  // namespace cutrace
