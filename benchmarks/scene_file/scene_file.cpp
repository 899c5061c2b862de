// Times the reading of large scene files, from text to a Scene.
#include "host/import/scene_file/scene_file.h"

#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include <cmath>
#include <string>

namespace cutrace {
namespace {

void time_parsing(benchmark::State& state, const std::string& objects) {
  const std::string text = R"({"objects": [)" + objects + "]}";
  for ([[maybe_unused]] auto iteration : state) benchmark::DoNotOptimize(parse_scene(text));
  state.SetItemsProcessed(state.iterations() * state.range(0));
}

void listed_spheres(benchmark::State& state) {
  std::string objects;
  for (int i = 0; i < state.range(0); ++i) {
    objects += fmt::format(R"({}{{"type": "sphere", "center": [{:.3f}, 0.2, {:.3f}], "radius": 0.2,
        "material": {{"type": "diffuse", "color": [0.536, {:.3f}, 0.058]}}}})",
                           i == 0 ? "" : ",", i * 0.37, i * 0.11, i % 97 / 97.0);
  }
  time_parsing(state, objects);
}

/// As crowded as in scenes/random-spheres.json, with a material of its own for most spheres.
void scattered_spheres(benchmark::State& state) {
  time_parsing(state, fmt::format(R"({{"type": "scatter", "count": {0}, "size": [0.1, 0.4],
      "min": [0, 0, 0], "max": [{1}, 0, {1}], "materials": [{{"material": {{"type": "glass"}}}},
      {{"weight": 9, "material": {{"type": "diffuse", "color": {{"random": [0, 1]}}}}}}]}})",
                                  state.range(0), std::sqrt(state.range(0)) * 1.15));
}

BENCHMARK(listed_spheres)->Arg(1'000)->Arg(100'000)->Unit(benchmark::kMillisecond);
BENCHMARK(scattered_spheres)->Arg(1'000)->Arg(100'000)->Arg(1'000'000)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace cutrace
