#pragma once

#include <cstdint>
#include <vector>

#include "cutrace/render.h"
#include "host/backend/film.h"
#include "host/render/adaptive_sampler.h"

namespace cutrace {

/// Checks the size, the samples and the options, and gives what a device needs of them.
TraceSettings trace_settings(const FilmSettings& film, const RenderOptions& options, int views = 1);

/// All that sampling leaves behind, tile after tile, for any number of views. One serves picture after picture.
struct RenderBuffers {
  RenderBuffers(const FilmLayout& layout, const RenderOptions& options);

  /// Makes it ready for another picture.
  void clear();

  /// The mean over the pixels that are traced.
  [[nodiscard]] double samples() const;

  Film film;
  std::vector<std::uint32_t> order;  ///< In which the tiles are traced. One that is taken out stays empty.
  AdaptiveSampler adaptive;          ///< Empty without a noise level.
  std::vector<Aovs> aovs;            ///< Empty unless they, or denoising, were asked for.
};

}  // namespace cutrace
