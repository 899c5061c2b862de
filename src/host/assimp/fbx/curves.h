#pragma once

#include <array>

#include "host/assimp/curve.h"
#include "host/assimp/fbx/document.h"

namespace cutrace {

/// The number of the file's units of time in a second.
double fbx_ticks_a_second(const FbxDocument& document);

/// Reads the curves of a node that groups them, with their times in seconds from `start`. They are its X, Y and Z, or
/// its one number. Each may have no keys. Throws Error.
std::array<Curve, 3> read_fbx_curves(const FbxObject& group, const FbxDocument& document, double start,
                                     const Import& import);

}  // namespace cutrace
