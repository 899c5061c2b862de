// Reads the cameras of a transforms.json, as NeRF's synthetic scenes, instant-ngp, nerfstudio and TRELLIS have them.
#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "host/job/dataset/viewpoints.h"

namespace cutrace {

struct CameraFile {
  std::vector<Viewpoint> viewpoints;
  std::optional<glm::ivec2> size;
};

/// Throws Error, also for a camera that is neither a pinhole nor orthographic.
CameraFile read_cameras(const std::filesystem::path& file);

/// The same for a file's text. Messages call it `file`.
CameraFile parse_cameras(std::string_view text, const std::filesystem::path& file);

}  // namespace cutrace
