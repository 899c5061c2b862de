#pragma once

#include "cutrace/render.h"
#include "host/render/devices.h"

namespace cutrace {

/// The work of Renderer::render_frames.
RenderStats run_frame_loop(const Devices& devices, const Scene& scene, const RenderOptions& options,
                           const Frames& frames);

}  // namespace cutrace
