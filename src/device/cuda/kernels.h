// The launches of the kernels. Every pointer is to the GPU's memory.
#pragma once

#include <cuda_runtime_api.h>

#include "device/film/film.h"
#include "device/path/launch.h"

namespace cutrace::device {

struct Counters {
  unsigned long long rays;
  std::uint32_t takings;  ///< How often the warps of the current launch have taken tasks.
};

/// Traces samples into `results` on a card with so many multiprocessors, and then accumulates them.
cudaError_t launch_paths(const Launch& launch, vec4* results, const Accumulate& accumulate, Counters* counters,
                         int processors, cudaStream_t stream);
cudaError_t launch_aovs(const Launch& launch, const TileOutput<Aovs>& aovs, unsigned long long* rays,
                        cudaStream_t stream);
cudaError_t launch_light_paths(const SceneView& scene, const TraceSettings& settings, const LightPaths& paths,
                               unsigned long long* rays, cudaStream_t stream);
cudaError_t launch_probe(const SceneView& scene, const Ray* rays, ProbeHit* hits, uint32_t count, cudaStream_t stream);
cudaError_t launch_resolve(const Resolve& resolve, cudaStream_t stream);

/// The oldest architecture that the program has code for: 90 for sm_90.
int oldest_architecture();

/// Loads the path kernels, which fails if the program has no code for the current GPU.
cudaError_t load_kernels();

}  // namespace cutrace::device
