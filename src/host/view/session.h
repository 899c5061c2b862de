#pragma once

#include "cutrace/save.h"
#include "host/render/denoiser.h"
#include "host/view/reloader.h"

namespace cutrace::view {

/// Answers the questions of the page. Nothing is rendered unless a page asks. Any thread may call it.
class Session {
 public:
  /// Throws Error.
  Session(ViewJob job, const SaveOptions& save);

  /// Reloads the scene if its files have changed, and describes it in JSON.
  std::string scene();

  /// Renders one step of what `request` asks for, which is JSON. Returns a line of JSON and then an image file, or
  /// nothing if a later request has taken its place. Throws an exception for a request that it cannot meet.
  std::optional<std::string> frame(const std::string& request);

 private:
  Denoiser& denoiser();

  std::string title_;
  SaveOptions save_;
  bool has_alpha_;
  bool denoise_at_first_;
  int gpu_;
  std::mutex denoiser_mutex_;
  std::optional<Denoiser> denoiser_;
  Reloader reloader_;
  /// Each change by a user starts an epoch, and cancels the refinement of the one before.
  std::atomic<std::int64_t> epoch_ = 0;
};

}  // namespace cutrace::view
