// A checkpoint is a header with a version and checksums, and then the render buffers' counts and sums as they lie in
// memory.
#pragma once

#include "host/render/identity.h"
#include "host/render/render_buffers.h"

namespace cutrace {

void save_checkpoint(const std::filesystem::path& file, const SampleIdentity& identity, RenderBuffers& buffers);

/// Does nothing if there is no such file. Throws Error for one that is damaged or of another render.
void load_checkpoint(const std::filesystem::path& file, const SampleIdentity& identity, RenderBuffers& buffers);

}  // namespace cutrace
