#pragma once

#include "cutrace/context.h"
#include "host/backend/device.h"
#include "host/render/adaptive_sampler.h"
#include "host/render/splats.h"

namespace cutrace {

/// Checks the size, the samples and the options, and gives what a device needs of them.
TraceSettings trace_settings(const FilmSettings& film, const RenderOptions& options, int views = 1);

/// What sampling leaves behind, for any number of views. The pixels stay on a device, tile after tile: sums of radiance
/// and coverage in double precision, and AOVs. The host keeps count of the samples.
class RenderBuffers {
 public:
  RenderBuffers(Device& device, const RenderOptions& options);

  /// They hold from the next `reset` on.
  void set_options(const RenderOptions& options);

  /// Empties the buffers, and keeps their memory if it is large enough.
  void reset(const FilmLayout& layout);

  [[nodiscard]] Device& device() const { return *device_; }
  [[nodiscard]] const FilmLayout& layout() const { return layout_; }
  /// The mean over the pixels that are traced.
  [[nodiscard]] double mean_samples() const;

  /// Copies whole tiles between `sums` or `aovs` and the host, where they lie side by side.
  template <class Pixel>
  void download(Pixel* to, const Pixel* from, std::span<const std::uint32_t> tiles) const {
    for_runs(tiles, [&](auto packed, auto own, auto count) {
      device_->download(to + packed, from + own, count * sizeof *to);
    });
  }
  template <class Pixel>
  void upload(Pixel* to, const Pixel* from, std::span<const std::uint32_t> tiles) const {
    for_runs(tiles,
             [&](auto packed, auto own, auto count) { device_->upload(to + own, from + packed, count * sizeof *to); });
  }

  /// All of the sums, where the host can read them: in place on a CPU, and else a copy that is good until the next
  /// call.
  [[nodiscard]] std::span<glm::dvec4> host_sums();

  /// Lets the adaptive sampler decide by the picture so far. `with_alpha` lays it over white, so that the noise of a
  /// matte counts too.
  void check_noise(bool with_alpha);

  /// `film` gives the exposure and the tone curve.
  void resolve(int first_view, int views, const FilmSettings& film, const ResolveTarget& target);

  glm::dvec4* sums = nullptr;          ///< The sums of a tile with no samples have no meaning.
  Aovs* aovs = nullptr;                ///< Null unless AOVs or denoising were asked for.
  std::vector<std::uint32_t> samples;  ///< For each pixel of each tile.
  std::uint32_t aov_samples = 0;       ///< Zero until the AOVs are filled.
  std::vector<std::uint32_t> order;    ///< The tiles to trace, in their order. A tile that is taken out stays empty.
  AdaptiveSampler adaptive;            ///< Empty without a noise level.
  SplatBuffer splats;

 private:
  /// Calls `copy(position among the tiles, position in the film, count)`, in pixels, for each run of adjacent tiles.
  static void for_runs(std::span<const std::uint32_t> tiles,
                       const std::function<void(std::size_t, std::size_t, std::size_t)>& copy);

  Device* device_;
  bool transparent_ = false;
  bool has_aovs_ = false;
  double noise_ = 0;
  FilmLayout layout_;
  std::vector<std::uint32_t> all_tiles_;
  std::vector<glm::dvec4> host_copy_;
  DeviceBuffer sum_buffer_;
  DeviceBuffer aov_buffer_;
  DeviceBuffer sample_buffer_;
  std::array<DeviceBuffer, 3> output_buffers_;
  std::array<DeviceBuffer, device::max_planes> plane_buffers_;
};

}  // namespace cutrace
