#pragma once

#include <cuda_runtime_api.h>

#include "device/path/pixel.h"

namespace cutrace::device {

/// Each thread writes one result, and all add to `rays`. The pointers are to the GPU's memory.
cudaError_t launch_kernel(const Launch& launch, uint32_t threads, vec4* sums, unsigned long long* rays,
                          cudaStream_t stream);
cudaError_t launch_kernel(const Launch& launch, uint32_t threads, Aovs* aovs, unsigned long long* rays,
                          cudaStream_t stream);

/// The lowest that the program has code for: 90 for sm_90.
int oldest_architecture();

/// Loads the kernels, which fails if the program has no code for the current GPU.
cudaError_t load_kernels();

}  // namespace cutrace::device
