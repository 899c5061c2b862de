#pragma once

#include "cutrace/mesh.h"

namespace cutrace::reference {

/// A copy of the mesh in the shape that its morph targets and its skin give it at a time.
Mesh deformed(const Mesh& rest, double time);

}  // namespace cutrace::reference
