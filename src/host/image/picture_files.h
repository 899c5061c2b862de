#pragma once

#include <filesystem>
#include <vector>

#include "cutrace/save.h"
#include "host/image/formats.h"
#include "host/render/aov_table.h"

namespace cutrace {

struct AovFile {
  const AovKind& kind;
  std::filesystem::path file;
};

/// The files that `save` writes beside an image, one for each AOV that is not in it.
std::vector<AovFile> aov_files(const std::filesystem::path& file, const AovSet& aovs, const SaveOptions& options);

/// All the files that `save` writes, the image first.
std::vector<std::filesystem::path> picture_files(const std::filesystem::path& file, const AovSet& aovs,
                                                 const SaveOptions& options);

/// The bytes of the picture's own file. The format is not that of a video.
std::string encode_picture(const Picture& picture, Format format, const SaveOptions& options);

}  // namespace cutrace
