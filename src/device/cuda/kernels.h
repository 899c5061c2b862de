// The launches of the kernels. Every pointer is to the GPU's memory.
#pragma once

#include <cuda_runtime_api.h>

#include "device/film/film.h"
#include "device/path/pixel.h"

namespace cutrace::device {

/// Traces blocks of samples into `block_sums`, and then accumulates those. This and the next add to `rays`.
cudaError_t launch_paths(const Launch& launch, vec4* block_sums, const Accumulate& accumulate, unsigned long long* rays,
                         cudaStream_t stream);
cudaError_t launch_aovs(const Launch& launch, const TileOutput<Aovs>& aovs, unsigned long long* rays,
                        cudaStream_t stream);
cudaError_t launch_probe(const SceneView& scene, const Ray* rays, ProbeHit* hits, uint32_t count, cudaStream_t stream);
cudaError_t launch_resolve(const Resolve& resolve, cudaStream_t stream);

/// The oldest architecture that the program has code for: 90 for sm_90.
int oldest_architecture();

/// Loads the path kernels, which fails if the program has no code for the current GPU.
cudaError_t load_kernels();

}  // namespace cutrace::device
