#pragma once

#include <memory>

#include "cutrace/render.h"
#include "host/render/denoiser.h"
#include "host/render/render_buffers.h"

namespace cutrace {

/// Turns negatives into pictures. Several threads may use one.
class Darkroom {
 public:
  /// Throws Error if denoising is asked for and cannot be had, so make it before the render.
  Darkroom(const FilmSettings& film, const RenderOptions& options);

  /// Gives the picture its size and settings, and keeps the memory that it has.
  void prepare(const FilmLayout& layout, Picture& picture) const;

  /// Divides one view's sums by their samples and puts the pixels in rows. A tile with no samples is black.
  void print(const RenderBuffers& buffers, int view, Picture& picture) const;

  /// The same, and then denoises if that was asked for.
  void develop(const RenderBuffers& buffers, int view, Picture& picture) const;

 private:
  Picture blank_;
  std::unique_ptr<Denoiser> denoiser_;
};

}  // namespace cutrace
