#include <tbb/global_control.h>

#include "cutrace/render.h"
#include "host/render/devices.h"
#include "host/render/frame_loop.h"
#include "host/render/still.h"

namespace cutrace {

struct Renderer::State {
  template <class Render>
  void record(const Render& render) {
    const double busy_before = devices.busy_seconds();
    stats = render();
    stats.gpu_seconds = devices.busy_seconds() - busy_before;
  }

  std::optional<tbb::global_control> thread_limit;
  Devices devices;
  RenderStats stats;
};

Renderer::Renderer(const std::string& device, int threads) : state_(std::make_unique<State>()) {
  if (threads > 0) state_->thread_limit.emplace(tbb::global_control::max_allowed_parallelism, threads);
  state_->devices = open_devices(device);
}

Renderer::Renderer(Devices devices) : state_(std::make_unique<State>()) { state_->devices = std::move(devices); }

Renderer::~Renderer() = default;

std::string Renderer::device() const { return state_->devices.ids(); }

std::string Renderer::device_name() const { return state_->devices.names(); }

const std::vector<std::string>& Renderer::warnings() const { return state_->devices.warnings; }

Picture Renderer::render(const Scene& scene, const RenderOptions& options, const Still& still) {
  Picture picture;
  state_->record([&] { return render_still(state_->devices, scene, options, still, picture); });
  return picture;
}

void Renderer::render_frames(const Scene& scene, const RenderOptions& options, const Frames& frames) {
  state_->record([&] { return run_frame_loop(state_->devices, scene, options, frames); });
}

const RenderStats& Renderer::stats() const { return state_->stats; }

}  // namespace cutrace
