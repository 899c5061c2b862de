// A header with a version and a checksum, and then a negative's samples and sums as they lie in memory.
#pragma once

#include <cstdint>
#include <filesystem>

#include "host/render/render_buffers.h"

namespace cutrace {

/// What two renders must share for their samples to add up.
struct RenderIdentity {
  std::uint64_t scene = 0;
  std::uint64_t settings = 0;
};

/// A hash of the settings that decide what each sample is. How many there are is not among them.
std::uint64_t settings_fingerprint(const TraceSettings& settings, const RenderOptions& options);

void save_checkpoint(const std::filesystem::path& file, const RenderIdentity& identity, RenderBuffers& buffers);

/// Does nothing if there is no such file. Throws Error for one that is damaged or of another render.
void load_checkpoint(const std::filesystem::path& file, const RenderIdentity& identity, RenderBuffers& buffers);

}  // namespace cutrace
