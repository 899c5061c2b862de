#pragma once

#include "host/import/import.h"

namespace cutrace {

/// Finds the sky that is painted on a dome around a model with no light of its own, and makes it unlit. The dome keeps
/// all other light out, so the model would be black; now its own sky lights it.
void light_sky_dome(Import& import);

}  // namespace cutrace
