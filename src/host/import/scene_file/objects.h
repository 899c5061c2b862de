#pragma once

#include "host/import/scene_file/assets.h"
#include "host/import/scene_file/draft.h"
#include "host/import/scene_file/materials.h"

namespace cutrace::scene_file {

/// The file's "objects".
Draft read_objects(Json list, MaterialReader& materials, Assets& assets);

}  // namespace cutrace::scene_file
