// Strangers' files are read and baked in processes of their own, so that one that crashes or hangs a parser fails
// alone.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "host/job/dataset/dataset_job.h"
#include "host/job/dataset/normalise.h"
#include "host/job/dataset/tile_culling.h"
#include "host/system/child.h"
#include "host/system/message.h"

namespace cutrace {

struct LoadRequest {
  std::string file;
  std::string name;
  ModelSetup setup;
  BakeOptions bake;
  std::vector<Viewpoint> viewpoints;
  double aspect = 1;
  int threads = 1;
};

struct LoadReply {
  std::optional<std::string> failure;
  Normalisation fit;
  CullingBoxes boxes;
  std::vector<std::string> repairs;
  std::vector<std::string> warnings;
  std::vector<std::filesystem::path> sources;
  double load_seconds = 0;
  double build_seconds = 0;
};

struct LoadedModel {
  LoadReply reply;
  Message message;  ///< Empty after a failure.

  [[nodiscard]] std::string_view ply() const;

  /// The baked block, with its first cameras dropped for good, so that a film can hold the next few views.
  BakedScene drop_views(int count);
};

/// One long-lived process, started when it is first needed and again after it has died. It is tied to the thread that
/// uses it.
class Loader {
 public:
  Loader(std::filesystem::path program, const LoadLimits& limits) : program_(std::move(program)), limits_(limits) {}

  /// Gives a failure for the model's faults, and throws Error for the machine's. Gives nothing once `go_on` is false.
  std::optional<LoadedModel> load(const LoadRequest& request, const std::function<bool()>& go_on);

 private:
  void start();
  [[nodiscard]] double resident_gigabytes() const;

  std::filesystem::path program_;
  LoadLimits limits_;
  Descriptor socket_;
  Child process_;
};

}  // namespace cutrace
