#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cutrace/error.h"
#include "cutrace/picture.h"
#include "cutrace/scene.h"

namespace cutrace {

/// `automatic` lets a short pilot choose light paths and guiding where they pay. `plain` uses neither.
enum class Sampling : std::uint8_t { automatic, plain };

/// The size, the samples and the bounces are in Scene::film.
struct RenderOptions {
  std::uint64_t seed = 0;
  Accel accel = Accel::wide;
  std::optional<Region> region;  ///< The picture is cut to it.
  bool transparent = false;      ///< The camera does not see the environment, and the picture gets alpha.
  AovSet aovs;
  bool denoise = false;   ///< Needs Open Image Denoise at run time.
  double clamp = 0;       ///< If positive, the most that scattered light adds to a sample at a time.
  double noise = 0;       ///< If positive, a tile stops once its relative error is below this.
  double time_limit = 0;  ///< If positive, the seconds of sampling for a picture.

  /// It is told what fraction of a picture is done, several times a second and from any thread, though never from two
  /// at once. Returns false to cancel.
  std::function<bool(double fraction)> progress;

  Sampling sampling = Sampling::automatic;
  /// If set, smooth glass in a transparent picture shows what is laid behind it, and its alpha is no longer 1. Tinted
  /// glass is drawn for a background of this linear colour.
  std::optional<glm::vec3> backdrop;
};

/// Keeps a render's samples in a file, from which a later render of the same scene goes on.
struct Checkpoint {
  std::filesystem::path file;
  double interval = 60;  ///< Seconds between saves. It is also saved at the end or when cancelled.
  std::function<void(const Picture&)> preview;  ///< Gets the picture so far after each save at an interval.
  /// If set, it is told when a save fails, and the render goes on. Otherwise the render throws that Error.
  std::function<void(const Error&)> save_failed;
  bool as_saved = false;  ///< Gives the picture that the file holds, whatever its scene, and leaves the file as it is.
};

/// One picture.
struct Still {
  double time = 0;  ///< Seconds into the animation. At a frame's time, the picture is that frame.
  std::optional<Checkpoint> checkpoint;
};

/// The frames of an animation.
struct Frames {
  /// The number of a frame to render, or nothing at the end. Called from any thread, one call at a time.
  std::function<std::optional<int>()> next;
  /// If set, a frame is left out unless this returns true. The fingerprint is a hash of all that decides its pixels.
  std::function<bool(int frame, std::uint64_t fingerprint)> wanted;
  /// Gets each frame while later ones render: from several threads at once, unless `in_order` is set.
  std::function<void(int frame, const Picture&)> ready;
  bool in_order = false;
};

/// What `Sampling::automatic` chose.
struct SamplingChoice {
  double light_paths = 0;  ///< For each of the camera's paths.
  bool guiding = false;
};

struct RenderStats {
  double build_seconds = 0;   ///< Building the BVHs and uploading the scene.
  double render_seconds = 0;  ///< From the first ray until the last picture is in memory.
  double sample_seconds = 0;  ///< The part of that in which a device had work, as the mean over devices.
  double gpu_seconds = 0;     ///< The time for which kernels traced, summed over GPUs.
  double samples = 0;         ///< The mean for a pixel, with those from a checkpoint.
  std::uint64_t rays = 0;     ///< Camera, bounce and shadow rays together.
  int frames = 0;
  bool cancelled = false;
  double pilot_seconds = 0;  ///< The part of `render_seconds` that went to choosing and learning.
  SamplingChoice sampling;   ///< For the last picture.
};

struct Devices;

/// Holds the devices, and renders one scene at a time. For many views or steps of one scene, see RenderContext.
/// Everything here throws Error.
class Renderer {
 public:
  /// `device` is "auto", "cpu", "cuda", "cuda:N", "cuda:all" or a list such as "cuda:0,cuda:2". A positive `threads`
  /// limits the oneTBB threads of the whole process while the renderer lives.
  explicit Renderer(const std::string& device = "auto", int threads = 0);
  /// For the project's own programs, which may have devices on other machines.
  explicit Renderer(Devices devices);

  /// Such as "cpu" or "cuda:0,cuda:1".
  [[nodiscard]] std::string device() const;
  /// The cards or the processor, for people.
  [[nodiscard]] std::string device_name() const;
  /// Why "auto" passed over a GPU.
  [[nodiscard]] const std::vector<std::string>& warnings() const;

  /// The devices share the samples. A cancelled render gives what there is.
  Picture render(const Scene& scene, const RenderOptions& options = {}, const Still& still = {});

  /// The devices share the frames. A frame that is cancelled is dropped.
  void render_frames(const Scene& scene, const RenderOptions& options, const Frames& frames);

  /// The figures of the last render.
  [[nodiscard]] const RenderStats& stats() const { return stats_; }

 private:
  friend class RenderContext;

  std::shared_ptr<void> thread_limit_;
  std::shared_ptr<const Devices> devices_;
  RenderStats stats_;
};

}  // namespace cutrace
