// Whole runs of a data set, from model files to PNG files, on the best device.
#include <benchmark/benchmark.h>
#include <fmt/core.h>
#include <sys/resource.h>

#include <cmath>
#include <numbers>

#include "host/job/dataset/loader_process.h"
#include "host/job/dataset/pipeline.h"
#include "host/job/dataset/work_list.h"
#include "host/system/read_file.h"
#include "host/system/scoped_timer.h"
#include "support/scratch_folder.h"

namespace cutrace {
namespace {

double peak_megabytes(int who) {
  rusage usage{};
  getrusage(who, &usage);
  return static_cast<double>(usage.ru_maxrss) * 1024 / 1e6;
}

/// A lumpy ring of 1,024 triangles, which differs with the number.
std::string lumpy_ring_obj(int number) {
  constexpr int around = 32;
  constexpr int across = 16;
  std::string text;
  for (int i = 0; i < around * across; ++i) {
    const glm::dvec2 angles =
        2 * std::numbers::pi * glm::dvec2(glm::ivec2(i / across, i % across)) / glm::dvec2(around, across);
    const double tube = 0.3 + 0.1 * std::sin(angles.x * (2 + number % 5) + number);
    const double radius = 1 + tube * std::cos(angles.y);
    text += fmt::format("v {:.5f} {:.5f} {:.5f}\n", radius * std::cos(angles.x), tube * std::sin(angles.y),
                        radius * std::sin(angles.x));
  }
  const auto vertex = [](int a, int b) { return a % around * across + b % across + 1; };
  for (int i = 0; i < around * across; ++i) {
    const int a = i / across;
    text += fmt::format("f {} {} {} {}\n", vertex(a, i), vertex(a, i + 1), vertex(a + 1, i + 1), vertex(a + 1, i));
  }
  return text;
}

void run_data_set(benchmark::State& state, const ScratchFolder& folder, const FilmSettings& film, int views) {
  const DatasetJob job{
      .folder = folder.path() / "out", .film = film, .render = {.transparent = true}, .views = {.count = views}};
  const Devices devices = open_devices("auto");
  state.SetLabel(devices.names());
  for ([[maybe_unused]] auto iteration : state) {
    const ScopedTimer timer("data set");
    WorkList work_list(job.folder, list_models({{folder.path() / "models"}}),
                       [&](const ModelOutcome&, const ModelCounts& counts) {
                         if (counts.ended() == (counts.listed + 9) / 10)
                           state.counters["peak_MB_at_a_tenth"] = peak_megabytes(RUSAGE_SELF);
                       });
    const DatasetStats stats = render_models(job, devices, work_list.queue());
    work_list.close();
    const double seconds = timer.seconds();
    const ModelCounts counts = work_list.counts();
    state.counters["failed"] = counts.failed;
    state.counters["ms_a_model"] = 1000 * seconds / counts.listed;
    state.counters["ms_beyond_sampling"] = 1000 * (seconds - stats.sample_seconds) / counts.listed;
    state.counters["gpu_busy_share"] = stats.gpu_seconds / seconds;
    state.counters["peak_MB"] = peak_megabytes(RUSAGE_SELF);
    state.counters["peak_MB_of_a_loader"] = peak_megabytes(RUSAGE_CHILDREN);
  }
}

/// One in twenty is broken. There is so little sampling that it hides none of the rest.
void small_models(benchmark::State& state) {
  const ScratchFolder folder;
  for (int i = 0; i < 2000; ++i) {
    const std::string obj = lumpy_ring_obj(i);
    const std::string name = fmt::format("models/{}/{}", i / 100, i);
    if (i % 20 != 7) {
      folder.write(name + ".obj", obj);
    } else if (i % 40 == 7) {
      folder.write(name + ".obj", obj + "f 1 2 99999\n");
    } else {
      folder.write(name + ".glb", obj);
    }
  }
  run_data_set(state, folder, {.width = 64, .height = 64, .spp = 1}, 4);
}
BENCHMARK(small_models)->Iterations(1)->UseRealTime()->Unit(benchmark::kSecond);

/// As TRELLIS takes them. It is meant for a GPU.
void many_views(benchmark::State& state) {
  const ScratchFolder folder;
  const std::string glb = read_file(CUTRACE_SOURCE_DIR "/scenes/models/rocket.glb");
  const bool gpu = open_devices("auto").ids() != "cpu";
  for (int i = 0; i < (gpu ? 8 : 1); ++i) folder.write(fmt::format("models/{}.glb", i), glb);
  run_data_set(state, folder, {.width = 512, .height = 512, .spp = 128}, 150);
}
BENCHMARK(many_views)->Iterations(1)->UseRealTime()->Unit(benchmark::kSecond);

}  // namespace
}  // namespace cutrace

int main(int argc, char** argv) {
  cutrace::serve_if_worker(argc, argv);
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  benchmark::RunSpecifiedBenchmarks();
}
