#pragma once

#include "host/import/import.h"

namespace cutrace {

/// Makes every mesh of the import keep the promises of Mesh, and notes what that took: no face without an area, no
/// value that is not finite, unit normals on the front side, and no two faces that a ray meets at once.
/// The indices must be in range.
void repair_meshes(Import& import);

}  // namespace cutrace
