#pragma once

#include "cutrace/records/shading.h"

namespace cutrace {

/// The table of GGX's albedo takes milliseconds, and is left at zero unless it is asked for.
device::Tables make_tables(bool with_albedo);

}  // namespace cutrace
