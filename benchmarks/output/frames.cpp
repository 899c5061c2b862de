// Times all that a frame of the showroom costs but its rays and its encoding, and watches the memory over all frames.
#include <benchmark/benchmark.h>
#include <unistd.h>

#include <fstream>
#include <glm/gtc/matrix_transform.hpp>

#include "cutrace/context.h"
#include "cutrace/load.h"
#include "host/image/encoders.h"
#include "host/job/render_job.h"
#include "host/render/devices.h"
#include "host/scene/pose.h"
#include "support/forwarding_device.h"

namespace cutrace {
namespace {

Scene load_showroom(int spp) {
  Scene scene = load_scene(CUTRACE_SOURCE_DIR "/scenes/showroom.json");
  scene.film.spp = spp;
  return scene;
}

double resident_megabytes() {
  double pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return pages * static_cast<double>(sysconf(_SC_PAGESIZE)) / 1e6;
}

/// A real device, except that it traces no samples. It still probes for portals.
class RaylessDevice : public ForwardingDevice {
 public:
  RaylessDevice() : ForwardingDevice(open_devices("auto").all.front()) {}
  std::uint64_t trace(const TraceJob& /*job*/, std::span<const std::uint32_t> /*tiles*/) override { return 0; }
};

RenderContext rayless_context(const Scene& scene) {
  return {scene, Renderer(Devices{{std::make_shared<RaylessDevice>()}})};
}

/// What a device waits for before a frame of 1920x1080: the pose, its upload, the probe and the scheduling.
void frame_overhead(benchmark::State& state) {
  const Scene scene = load_showroom(16);
  RenderContext context = rayless_context(scene);
  int frame = 0;
  for ([[maybe_unused]] auto iteration : state) {
    context.set_time(frame++ % frame_count(scene.animation) / scene.animation.fps);
    context.render();
  }
}

/// All that new cameras cost in a loaded scene but their samples and the resolve. The probe for portals is included.
void new_cameras(benchmark::State& state) {
  Scene scene = load_showroom(16);
  scene.film.width = scene.film.height = static_cast<int>(state.range(0));
  RenderContext context = rayless_context(scene);
  std::vector<View> views(state.range(1));
  double angle = 0;
  for ([[maybe_unused]] auto iteration : state) {
    for (View& view : views) {
      angle += 0.1;
      const glm::dvec3 eye(8 * std::sin(angle), 3, 8 * std::cos(angle));
      view.to_world = glm::inverse(glm::lookAt(eye, glm::dvec3(0), glm::dvec3(0, 1, 0)));
    }
    context.set_cameras(views);
    context.render();
  }
}

/// From the device's sums to rows of pixels on the host, for 1920x1080.
void resolve_frame(benchmark::State& state) {
  const Scene scene = load_showroom(1);
  RenderContext context(scene, Renderer());
  context.render();
  Picture picture;
  for ([[maybe_unused]] auto iteration : state) context.resolve(picture);
}

/// All frames, 16:9 at the argument's height with one sample, encoded as PNG.
void all_frames(benchmark::State& state) {
  Scene scene = load_showroom(1);
  scene.film.height = static_cast<int>(state.range(0));
  scene.film.width = scene.film.height * 16 / 9;
  std::vector<double> memory(frame_count(scene.animation));
  const auto ready = [&](int frame, const Picture& picture) {
    benchmark::DoNotOptimize(encode_png(picture, {}));
    memory[frame] = resident_megabytes();
  };
  Renderer renderer;
  for ([[maybe_unused]] auto iteration : state) {
    renderer.render_frames(scene, {}, {.next = count_through({0, frame_count(scene.animation) - 1}), .ready = ready});
  }
  const RenderStats& stats = renderer.stats();
  state.counters["idle_ms_per_frame"] = 1e3 * (stats.render_seconds - stats.sample_seconds) / stats.frames;
  state.counters["MB_first_100"] = std::ranges::max(std::span(memory).first(100));
  state.counters["MB_last_100"] = std::ranges::max(std::span(memory).last(100));
}

BENCHMARK(frame_overhead)->UseRealTime()->Unit(benchmark::kMillisecond);
BENCHMARK(new_cameras)
    ->ArgNames({"side", "views"})
    ->ArgsProduct({{8, 256}, {1, 8}})
    ->UseRealTime()
    ->Unit(benchmark::kMillisecond);
BENCHMARK(resolve_frame)->UseRealTime()->Unit(benchmark::kMillisecond);
BENCHMARK(all_frames)->ArgName("height")->Arg(180)->Iterations(1)->UseRealTime()->Unit(benchmark::kSecond);

}  // namespace
}  // namespace cutrace
