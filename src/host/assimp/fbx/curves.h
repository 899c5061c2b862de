#pragma once

#include "host/assimp/curve.h"
#include "host/assimp/fbx/document.h"

namespace cutrace {

/// The number of the file's units of time in a second.
double fbx_ticks_a_second(const FbxDocument& document);

/// Reads an AnimationCurve, with its times in seconds from `start`. It may have no keys. Throws Error.
Curve read_fbx_curve(const FbxObject& source, const FbxDocument& document, double start, const Import& import);

}  // namespace cutrace
