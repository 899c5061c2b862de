// Times all that a frame of the showroom costs but its rays and its encoding, and watches the memory over all frames.
#include <benchmark/benchmark.h>
#include <unistd.h>

#include <fstream>

#include "cutrace/load.h"
#include "host/image/encoders.h"
#include "host/job/render_job.h"
#include "host/render/darkroom.h"
#include "host/render/devices.h"
#include "host/render/sampling.h"
#include "host/render/shoot.h"
#include "host/scene/pose.h"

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

/// A real device, except that it only counts the samples.
class RaylessDevice : public Device {
 public:
  [[nodiscard]] const Traits& traits() const override { return real_->traits(); }
  void load(const BakedScene& scene) override { real_->load(scene); }
  std::uint64_t trace(const TraceSettings& /*settings*/, const Work& work, Film& film) override {
    for (const std::uint32_t tile : work.tiles) film.samples()[tile] += work.samples.count;
    return 0;
  }
  std::uint64_t trace_aovs(const TraceSettings& /*settings*/, const Work& /*work*/,
                           std::span<Aovs> /*results*/) override {
    return 0;
  }

 private:
  std::unique_ptr<Device> real_ = std::move(open_devices("auto").owned.front());
};

/// What a device waits for between frames of 1920x1080: the pose, its upload and fingerprint, and the scheduling.
void frame_overhead(benchmark::State& state) {
  const Scene scene = load_showroom(16);
  RaylessDevice device;
  Shoot shoot(scene, Accel::wide, {&device});
  const TraceSettings settings = trace_settings(scene.film, {});
  Negative negative(settings.layout, {});
  int frame = 0;
  for ([[maybe_unused]] auto iteration : state) {
    benchmark::DoNotOptimize(shoot.pose(frame++ % frame_count(scene.animation) / scene.animation.fps).fingerprint());
    expose(shoot.scheduler(), settings, scene.film, {}, negative);
  }
}

/// From the film's sums to rows of pixels: the first step of encoding, done while the next frame renders.
void develop_frame(benchmark::State& state) {
  const Scene scene = load_showroom(16);
  const Darkroom darkroom(scene.film, {});
  Negative negative(trace_settings(scene.film, {}).layout, {});
  std::ranges::fill(negative.film.samples(), 16);
  std::ranges::fill(negative.film.sums(), glm::dvec4(1));
  Picture picture;
  for ([[maybe_unused]] auto iteration : state) darkroom.develop(negative, 0, picture);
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
BENCHMARK(develop_frame)->UseRealTime()->Unit(benchmark::kMillisecond);
BENCHMARK(all_frames)->ArgName("height")->Arg(180)->Iterations(1)->UseRealTime()->Unit(benchmark::kSecond);

}  // namespace
}  // namespace cutrace
