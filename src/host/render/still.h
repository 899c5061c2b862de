#pragma once

#include "cutrace/render.h"
#include "host/render/devices.h"

namespace cutrace {

/// The work of Renderer::render.
RenderStats render_still(const Devices& devices, const Scene& scene, const RenderOptions& options, const Still& still,
                         Picture& picture);

}  // namespace cutrace
