#include "device/cuda/kernels.h"

namespace cutrace::device {
namespace {

constexpr int block_threads = CUTRACE_BLOCK_THREADS;
constexpr int resident_blocks = 65536 / (block_threads * CUTRACE_MAX_REGISTERS);  // which is how nvcc is told a limit

/// Runs a thread's body with its part of the shared stack, and counts the warp's rays.
template <class Result, class Body>
__device__ __forceinline__ void run_thread(uint32_t threads, Result* results, unsigned long long* total_rays,
                                           const Body& body) {
  __shared__ StackEntry stacks[CUTRACE_SHARED_STACK * block_threads + 1];
  const uint32_t thread = blockIdx.x * block_threads + threadIdx.x;
  if (thread >= threads) return;  // whole warps, since a tile is two
  uint32_t rays = 0;
  results[thread] = body(thread, SharedStack{&stacks[threadIdx.x], block_threads}, rays);
  for (int lanes = 16; lanes > 0; lanes /= 2) rays += __shfl_down_sync(0xffffffff, rays, lanes);
  if (threadIdx.x % 32 == 0) atomicAdd(total_rays, static_cast<unsigned long long>(rays));
}

uint32_t grid_size(uint32_t threads) { return (threads + block_threads - 1) / block_threads; }

}  // namespace

template <Features F>
__global__ void __launch_bounds__(block_threads, resident_blocks)
    path_kernel(const __grid_constant__ Launch launch, uint32_t threads, vec4* sums, unsigned long long* total_rays) {
  run_thread(threads, sums, total_rays,
             [&](uint32_t thread, const SharedStack& stack, uint32_t& rays)
                 __attribute__((always_inline)) { return trace_pixel<F>(launch, thread, stack, rays); });
}

__global__ void __launch_bounds__(block_threads, resident_blocks)
    aov_kernel(const __grid_constant__ Launch launch, uint32_t threads, Aovs* aovs, unsigned long long* total_rays) {
  run_thread(threads, aovs, total_rays,
             [&](uint32_t thread, const SharedStack& stack, uint32_t& rays)
                 __attribute__((always_inline)) { return trace_pixel_aovs(launch, thread, stack, rays); });
}

cudaError_t launch_kernel(const Launch& launch, uint32_t threads, vec4* sums, unsigned long long* rays,
                          cudaStream_t stream) {
  with_kernel_variant(launch.scene, [&](auto variant) {
    path_kernel<decltype(variant)::value>
        <<<grid_size(threads), block_threads, 0, stream>>>(launch, threads, sums, rays);
  });
  return cudaGetLastError();
}

cudaError_t launch_kernel(const Launch& launch, uint32_t threads, Aovs* aovs, unsigned long long* rays,
                          cudaStream_t stream) {
  aov_kernel<<<grid_size(threads), block_threads, 0, stream>>>(launch, threads, aovs, rays);
  return cudaGetLastError();
}

int oldest_architecture() { return std::min({__CUDA_ARCH_LIST__}) / 10; }

cudaError_t load_kernels() {
  cudaError_t status = cudaSuccess;
  for (const Features features : kernel_variants) {
    SceneView scene;
    scene.features = features;
    cudaFuncAttributes attributes{};
    status = with_kernel_variant(
        scene, [&](auto variant) { return cudaFuncGetAttributes(&attributes, path_kernel<decltype(variant)::value>); });
    if (status != cudaSuccess) break;
  }
  return status;
}

}  // namespace cutrace::device
