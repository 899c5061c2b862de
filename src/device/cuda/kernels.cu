#include <algorithm>

#include "device/cuda/kernels.h"
#include "device/kernel/light_path.h"
#include "device/kernel/pixel.h"
#include "device/path/probe.h"
#include "device/pool/pool_loop.h"

namespace cutrace::device {
namespace {

constexpr int block_threads = CUTRACE_BLOCK_THREADS;
// nvcc takes a limit on registers as the number of thread blocks that must fit on a multiprocessor.
constexpr int resident_blocks = 65536 / (block_threads * CUTRACE_MAX_REGISTERS);

__device__ __forceinline__ uint32_t thread_number() { return blockIdx.x * block_threads + threadIdx.x; }

constexpr bool has_pool(Features features) { return CUTRACE_POOL_PATHS > 0 && features != feature::all; }

/// This thread's part of the traversal stack in shared memory.
__device__ __forceinline__ SharedStack shared_stack() {
  __shared__ Siblings stacks[CUTRACE_SHARED_STACK * block_threads + 1];
  return {&stacks[threadIdx.x], block_threads};
}

/// All lanes of the warp must call this. They do, since a tile is two whole warps.
__device__ __forceinline__ void count_rays(uint32_t rays, unsigned long long* total) {
  for (int lanes = 16; lanes > 0; lanes /= 2) rays += __shfl_down_sync(0xffffffff, rays, lanes);
  if (threadIdx.x % warp_size == 0) atomicAdd(total, static_cast<unsigned long long>(rays));
}

/// Unlike <<<>>> with cudaGetLastError, this never reports the error of an earlier call.
template <class... Parameters>
cudaError_t launch_kernel(void (*kernel)(uint32_t, Parameters...), cudaStream_t stream, uint32_t threads,
                          std::type_identity_t<Parameters>... arguments) {
  void* addresses[] = {&threads, static_cast<void*>(&arguments)...};
  return cudaLaunchKernel(kernel, (threads + block_threads - 1) / block_threads, block_threads, addresses, 0, stream);
}

}  // namespace

template <Features F>
__global__ void __launch_bounds__(block_threads, resident_blocks)
    path_kernel(uint32_t threads, const __grid_constant__ Launch launch, vec4* results, Counters* counters) {
  if (thread_number() >= threads) return;
  if constexpr (has_pool(F)) {
    // A shared variable may have no constructor, and a path has one.
    __shared__ uint4 storage[block_threads / warp_size * sizeof(PoolMemory) / sizeof(uint4)];
    auto* pools = reinterpret_cast<PoolMemory*>(storage);
    Warp warp;
    const uint32_t rays = PoolLoop<F>(launch, results, counters->takings, warp, pools[threadIdx.x / warp_size]).run();
    if (threadIdx.x % warp_size == 0) atomicAdd(&counters->rays, static_cast<unsigned long long>(rays));
  } else if constexpr (F == feature::all) {
    count_rays(trace_general_task(launch, thread_number(), shared_stack(), results), &counters->rays);
  } else {
    count_rays(trace_task<F>(launch, thread_number(), shared_stack(), results), &counters->rays);
  }
}

__global__ void __launch_bounds__(block_threads, resident_blocks)
    light_path_kernel(uint32_t threads, const __grid_constant__ SceneView scene,
                      const __grid_constant__ TraceSettings settings, const __grid_constant__ LightPaths paths,
                      unsigned long long* total_rays) {
  ThreadTrace trace{scene, shared_stack()};
  if (thread_number() < threads) trace_light_path(scene, settings, paths, thread_number(), trace);
  count_rays(trace.rays, total_rays);
}

__global__ void __launch_bounds__(block_threads, resident_blocks)
    aov_kernel(uint32_t threads, const __grid_constant__ Launch launch, TileOutput<Aovs> aovs,
               unsigned long long* total_rays) {
  const uint32_t thread = thread_number();
  if (thread >= threads) return;
  uint32_t rays = 0;
  aovs.at(thread / tile_pixels, thread % tile_pixels) = trace_pixel_aovs(launch, thread, shared_stack(), rays);
  count_rays(rays, total_rays);
}

__global__ void __launch_bounds__(block_threads, resident_blocks)
    probe_kernel(uint32_t threads, const __grid_constant__ SceneView scene, const Ray* rays, ProbeHit* hits) {
  const uint32_t thread = thread_number();
  if (thread < threads) hits[thread] = trace_probe(scene, rays[thread], shared_stack());
}

__global__ void accumulate_kernel(uint32_t threads, Accumulate accumulate) {
  if (thread_number() < threads) accumulate(thread_number() / tile_pixels, thread_number() % tile_pixels);
}

__global__ void resolve_kernel(uint32_t threads, Resolve resolve) {
  if (thread_number() < threads) resolve(thread_number() / tile_pixels, thread_number() % tile_pixels);
}

cudaError_t launch_paths(const Launch& launch, vec4* results, const Accumulate& accumulate, Counters* counters,
                         int processors, cudaStream_t stream) {
  // A pool's warp takes tasks until there are no more, so the grid need only fill the card.
  const uint32_t resident = processors * resident_blocks * block_threads;
  cudaError_t status = cudaMemsetAsync(&counters->takings, 0, sizeof counters->takings, stream);
  if (status != cudaSuccess) return status;
  status = with_kernel_variant(launch.features(), [&](auto variant) {
    const uint32_t threads = has_pool(variant) ? std::min(launch.task_count(), resident) : launch.task_count();
    return launch_kernel(path_kernel<decltype(variant)::value>, stream, threads, launch, results, counters);
  });
  return status != cudaSuccess ? status : launch_kernel(accumulate_kernel, stream, launch.pixel_count(), accumulate);
}

cudaError_t launch_aovs(const Launch& launch, const TileOutput<Aovs>& aovs, unsigned long long* rays,
                        cudaStream_t stream) {
  return launch_kernel(aov_kernel, stream, launch.pixel_count(), launch, aovs, rays);
}

cudaError_t launch_light_paths(const SceneView& scene, const TraceSettings& settings, const LightPaths& paths,
                               unsigned long long* rays, cudaStream_t stream) {
  return launch_kernel(light_path_kernel, stream, paths.count, scene, settings, paths, rays);
}

cudaError_t launch_probe(const SceneView& scene, const Ray* rays, ProbeHit* hits, uint32_t count, cudaStream_t stream) {
  return launch_kernel(probe_kernel, stream, count, scene, rays, hits);
}

cudaError_t launch_resolve(const Resolve& resolve, cudaStream_t stream) {
  return launch_kernel(resolve_kernel, stream, resolve.tile_count * tile_pixels, resolve);
}

int oldest_architecture() { return std::min({__CUDA_ARCH_LIST__}) / 10; }

cudaError_t load_kernels() {
  cudaError_t status = cudaSuccess;
  for (const Features features : kernel_variants) {
    cudaFuncAttributes attributes{};
    status = with_kernel_variant(features, [&](auto variant) {
      return cudaFuncGetAttributes(&attributes, path_kernel<decltype(variant)::value>);
    });
    if (status != cudaSuccess) break;
  }
  return status;
}

}  // namespace cutrace::device
