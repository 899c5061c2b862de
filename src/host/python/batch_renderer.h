#pragma once

#include <mutex>

#include "host/python/result_buffer.h"
#include "host/python/scene_cache.h"
#include "host/render/denoiser.h"
#include "host/render/devices.h"

namespace cutrace::python {

/// One call of `Renderer.render`. Each list is empty, or has one entry for all views, or has one for each.
struct Request {
  FilmSettings film;
  RenderOptions options;
  std::vector<View> views;  ///< If there are none, each view is from the scene's camera.
  std::vector<double> times;
  std::vector<ViewLighting> lightings;
  bool color = false;
  bool image = false;

  [[nodiscard]] std::size_t view_count() const {
    return std::max({std::size_t{1}, views.size(), times.size(), lightings.size()});
  }
};

/// Views x height x width x channels, for each pass by its name.
using Results = std::map<std::string, std::shared_ptr<ResultBuffer>>;

/// Renders any number of views of any scene, on one RenderContext. Threads that call it at once take turns.
class BatchRenderer {
 public:
  /// `device` and `threads` are as for a Renderer. The scenes that it keeps may take `budget_bytes`.
  BatchRenderer(const std::string& device, int threads, std::size_t budget_bytes);
  BatchRenderer(const BatchRenderer&) = delete;
  BatchRenderer& operator=(const BatchRenderer&) = delete;
  ~BatchRenderer();

  /// Returns nothing if the request's `progress` has cancelled it.
  std::optional<Results> render(const std::shared_ptr<HeldScene>& held, Request request);

  [[nodiscard]] const Devices& devices() const { return state_->devices; }
  [[nodiscard]] std::size_t cached_bytes();

 private:
  struct State {
    std::shared_ptr<void> thread_limit;
    Devices devices;
    SceneCache scenes;
    RenderContext context;
    std::unique_ptr<Denoiser> denoiser;
  };

  /// The first device if it is a GPU, and else null.
  [[nodiscard]] std::shared_ptr<Device> gpu() const;
  [[nodiscard]] Results allocate_results(const Request& request) const;
  /// Writes the context's views to the results, from view `first` on.
  void resolve(const Request& request, std::size_t first, std::size_t count, bool z_up, Results& results);

  std::unique_ptr<State> state_;
  std::mutex mutex_;
  int fork_depth_ = fork_depth();
};

}  // namespace cutrace::python
