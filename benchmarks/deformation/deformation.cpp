// What a skinned mesh of 100,000 triangles costs: a frame beyond its rays, and a ray against one in the same pose built
// afresh. The argument is the angle by which the mesh bends in a second.
#include <benchmark/benchmark.h>

#include <ctime>

#include "cutrace/context.h"
#include "host/scene/deform.h"
#include "support/bending_tube.h"

namespace cutrace {
namespace {

constexpr int frames = 60;

/// The mesh is alone under an even sky, so that rays have nothing else to spend their time on.
Scene tube_scene(double degrees) {
  return {.film = {.width = 256, .height = 256, .spp = 16},
          .environment = ConstantSky{glm::dvec3(1)},
          .animation = {.duration = frames / 30.0},
          .objects = {{MeshInstance{0}}},
          .meshes = {bending_tube(400, 125, 32, degrees)}};
}

/// Every frame of the clip in turn, with the builds that decay calls for.
void skinned_frame(benchmark::State& state) {
  const Scene scene = tube_scene(static_cast<double>(state.range(0)));
  const Renderer renderer;
  RenderContext context(scene, renderer);
  int frame = 0;
  for (auto _ : state) context.set_time(++frame % frames / 30.0);
}
BENCHMARK(skinned_frame)
    ->Arg(90)
    ->Arg(360)
    ->Iterations(4 * frames)
    ->MeasureProcessCPUTime()
    ->UseRealTime()
    ->Unit(benchmark::kMillisecond);

/// Returns the seconds that a ray takes, in the least of five renders. On a CPU those are the processor's seconds,
/// which other programs disturb less.
double seconds_per_ray(RenderContext& context, const View& view) {
  double least = 1;
  for (int i = 0; i < 5; ++i) {
    context.set_cameras({&view, 1});
    const RenderStats before = context.stats();
    const std::clock_t start = std::clock();
    context.render();
    const double on_cpu = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
    const double on_gpu = context.stats().gpu_seconds - before.gpu_seconds;
    least = std::min(least, (on_gpu > 0 ? on_gpu : on_cpu) / static_cast<double>(context.stats().rays - before.rays));
  }
  return least;
}

/// A close view of the tube's middle, in which about half of the camera's rays hit.
View view_of(const Mesh& mesh) {
  const glm::dvec3 middle = mesh.positions[mesh.positions.size() / 2];
  return {.to_world = glm::translate(glm::dmat4(1), middle + glm::dvec3(0, 0, 3)), .height = 0.9};
}

/// The ray's time in the refitted BVH over that in a mesh that is frozen in the pose, for each frame up to the full
/// bend.
void skinned_ray(benchmark::State& state) {
  const Scene scene = tube_scene(static_cast<double>(state.range(0)));
  const Renderer renderer;
  RenderContext refitted(scene, renderer);
  double worst = 0;
  double sum = 0;
  int frame = 0;
  for (auto _ : state) {
    const double time = ++frame / 30.0;
    Scene frozen = scene;
    freeze_meshes(frozen, time);
    RenderContext afresh(frozen, renderer);
    refitted.set_time(time);
    const View view = view_of(frozen.meshes[0]);
    const double ratio = seconds_per_ray(refitted, view) / seconds_per_ray(afresh, view);
    worst = std::max(worst, ratio);
    sum += ratio;
  }
  state.counters["mean_ratio"] = sum / frame;
  state.counters["worst_ratio"] = worst;
}
BENCHMARK(skinned_ray)->Arg(90)->Arg(360)->Iterations(frames / 2)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace cutrace
