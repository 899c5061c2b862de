// usage: rays_benchmark [Google Benchmark's options] [SCENE_OR_MODEL...]
// Building runs on all cores, and rays on one. `hit` is the fraction of rays that hit, by which the rows can be
// compared.

#include <benchmark/benchmark.h>

#include <algorithm>

#include "device/accel/intersect.h"
#include "rays/workload.h"
#ifdef CUTRACE_WITH_EMBREE
#include "rays/embree_peer.h"
#endif

namespace cutrace {
namespace {

void report_rays(benchmark::State& state, std::size_t rays, std::size_t hits) {
  state.counters["rays"] = {static_cast<double>(rays), benchmark::Counter::kIsIterationInvariantRate};
  state.counters["hit"] = static_cast<double>(hits) / static_cast<double>(rays);
}

/// Keeps one ray in every `step`.
RaySet thinned(const RaySet& set, std::size_t step) {
  RaySet few{.any_hit = set.any_hit};
  for (std::size_t i = 0; i < set.rays.size(); i += step) {
    few.rays.push_back(set.rays[i]);
    few.limits.push_back(set.limits[i]);
  }
  return few;
}

void time_rays(benchmark::State& state, const Scene& scene, Accel accel, const RaySet& all) {
  const CpuScene baked(scene, {accel});
  const RaySet set = thinned(all, accel == Accel::wide ? 1 : all.rays.size() / 256 + 1);
  std::vector<device::Hit> hits;
  for ([[maybe_unused]] auto _ : state) baked.intersect(set, hits);
  report_rays(state, hits.size(), std::ranges::count_if(hits, &device::Hit::found));
}

/// The GPU's traversal, run here for its counts; its time means nothing.
void count_gpu_work(benchmark::State& state, const Scene& scene, const RaySet& all) {
  struct Counts {
    double nodes = 0;
    double items = 0;
    void node() { ++nodes; }
    void item() { ++items; }
  } counts;
  const CpuScene baked(scene, {Accel::wide, BvhLayout::compressed});
  const RaySet set = thinned(all, 7);
  std::array<device::Siblings, CUTRACE_SHARED_STACK> stack{};
  for ([[maybe_unused]] auto _ : state) {
    for (std::size_t i = 0; i < set.rays.size(); ++i) {
      device::intersect<device::feature::all>(
          baked.view(), {set.rays[i], set.limits[i], device::AlphaMode::stochastic, {}, set.any_hit}, {stack.data(), 1},
          counts);
    }
  }
  state.counters["nodes_per_ray"] = counts.nodes / static_cast<double>(set.rays.size());
  state.counters["tests_per_ray"] = counts.items / static_cast<double>(set.rays.size());
}

template <class Run>
auto* add_benchmark(const std::string& name, const Run& run) {
  return benchmark::RegisterBenchmark(name.c_str(), run)->Unit(benchmark::kMillisecond)->UseRealTime();
}

void add_benchmarks(const Workload& work) {
  // Baking as a whole; `none` is all of it but the BVH.
  for (const auto& [name, options] : std::map<std::string, BakeOptions>{
           {"wide", {}}, {"gpu", {Accel::wide, BvhLayout::compressed}}, {"none", {Accel::none}}}) {
    add_benchmark(work.name + "/build/" + name, [&work, chosen = options](benchmark::State& state) {
      Scene dark = work.scene;
      dark.environment = {};  // whose tables and portals are no part of the BVH
      for ([[maybe_unused]] auto _ : state) benchmark::DoNotOptimize(Baker(dark, chosen).pose(0));
    });
  }
#ifdef CUTRACE_WITH_EMBREE
  add_benchmark(work.name + "/build/embree", [&](benchmark::State& state) {
    const CpuScene flat(work.scene, {Accel::none});
    EmbreePeer peer(flat.view());
    for ([[maybe_unused]] auto _ : state) peer.build();
  });
#endif
  for (const auto& entry : work.sets) {
    const std::string prefix = work.name + "/" + entry.first + "/";
    const RaySet& set = entry.second;
    for (const auto& [name, accel] :
         std::map<std::string, Accel>{{"wide", Accel::wide}, {"octant", Accel::octant}, {"none", Accel::none}}) {
      add_benchmark(prefix + name,
                    [&, chosen = accel](benchmark::State& state) { time_rays(state, work.scene, chosen, set); });
    }
#ifdef CUTRACE_WITH_EMBREE
    add_benchmark(prefix + "embree", [&](benchmark::State& state) {
      const CpuScene flat(work.scene, {Accel::none});
      const EmbreePeer peer(flat.view());
      std::size_t hits = 0;
      for ([[maybe_unused]] auto _ : state) hits = peer.intersect(set);
      report_rays(state, set.rays.size(), hits);
    });
#endif
    add_benchmark(prefix + "gpu_counts", [&](benchmark::State& state) {
      count_gpu_work(state, work.scene, set);
    })->Iterations(1);
  }
}

}  // namespace
}  // namespace cutrace

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  std::vector<std::string> files(argv + 1, argv + argc);
  if (files.empty())
    files = {CUTRACE_SOURCE_DIR "/scenes/showcase.json", CUTRACE_SOURCE_DIR "/scenes/random-spheres.json"};
  std::vector<cutrace::Workload> workloads;
  std::ranges::transform(files, std::back_inserter(workloads), cutrace::make_workload);
  for (const cutrace::Workload& work : workloads) cutrace::add_benchmarks(work);
  benchmark::RunSpecifiedBenchmarks();
}
