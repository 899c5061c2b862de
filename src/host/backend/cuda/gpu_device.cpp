// The CUDA runtime's side of a GPU. Memory, streams and events are freed by handles; nothing can be done about an
// error then.

#include <algorithm>

#include "device/cuda/kernels.h"
#include "host/backend/cuda/launching_device.h"
#include "host/system/fail.h"

namespace cutrace {
namespace {

template <class T, auto Free>
using CudaHandle = std::unique_ptr<T, std::integral_constant<decltype(Free), Free>>;
using GpuMemory = CudaHandle<void, &cudaFree>;
using CudaEvent = CudaHandle<CUevent_st, &cudaEventDestroy>;

/// One card, as any thread may use it.
class Card {
 public:
  explicit Card(int index) : index_(index) {}

  void check(cudaError_t status, const char* action) const {
    if (status != cudaSuccess)
      fail("cuda:{}: could not {}: {} ({})", index_, action, cudaGetErrorString(status), cudaGetErrorName(status));
  }

  void select() const { check(cudaSetDevice(index_), "start"); }

  [[nodiscard]] GpuMemory allocate(std::size_t bytes) const {
    select();
    void* memory = nullptr;
    const cudaError_t status = cudaMalloc(&memory, bytes);
    if (status == cudaErrorMemoryAllocation) {
      std::size_t free = 0;
      std::size_t total = 0;
      cudaGetLastError();  // clears it, so that a smaller scene can still be rendered
      check(cudaMemGetInfo(&free, &total), "ask for its free memory");
      fail("cuda:{}: too little GPU memory: {} MiB are needed, and {} of {} MiB are free", index_, (bytes >> 20) + 1,
           free >> 20, total >> 20);
    }
    check(status, "allocate memory");
    return GpuMemory(memory);
  }

  /// Waiting for it leaves the core to other threads.
  [[nodiscard]] CudaEvent make_event() const {
    cudaEvent_t event = nullptr;
    check(cudaEventCreateWithFlags(&event, cudaEventBlockingSync), "make an event");
    return CudaEvent(event);
  }

 private:
  int index_;
};

/// Adds up the time in which any stream ran a kernel.
class BusyClock {
 public:
  explicit BusyClock(const Card& card) : card_(card), origin_(card.make_event()) {
    card.check(cudaEventRecord(origin_.get()), "record an event");
    card.check(cudaEventSynchronize(origin_.get()), "wait for an event");
  }

  void add(cudaEvent_t start, cudaEvent_t end) {
    float begin = 0;
    float length = 0;
    card_.check(cudaEventElapsedTime(&begin, origin_.get(), start), "time a kernel");
    card_.check(cudaEventElapsedTime(&length, start, end), "time a kernel");
    const std::lock_guard lock(mutex_);
    busy_ += std::max(length - std::max(until_ - begin, 0.0), 0.0);
    until_ = std::max<double>(until_, begin + length);
  }

  [[nodiscard]] double seconds() const {
    const std::lock_guard lock(mutex_);
    return busy_ / 1000;
  }

 private:
  Card card_;
  CudaEvent origin_;
  mutable std::mutex mutex_;
  double busy_ = 0;  // milliseconds
  double until_ = 0;
};

class StreamLauncher final : public Launcher {
 public:
  StreamLauncher(const Card& card, BusyClock& clock)
      : card_(card),
        clock_(clock),
        gpu_(card.allocate(sizeof(Buffer))),
        start_(card.make_event()),
        end_(card.make_event()),
        copied_(card.make_event()) {
    void* pinned = nullptr;
    card.check(cudaMallocHost(&pinned, sizeof(Buffer)), "pin host memory");
    host_.reset(pinned);
    cudaStream_t stream = nullptr;
    card.check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "make a stream");
    stream_.reset(stream);
  }

  Outcome<glm::vec4> trace(const device::Launch& launch, std::uint32_t threads) override {
    return run<glm::vec4>(launch, threads);
  }
  Outcome<Aovs> trace_aovs(const device::Launch& launch, std::uint32_t threads) override {
    return run<Aovs>(launch, threads);
  }

 private:
  /// The same on both sides. One copy takes the tiles and the count there, and one the count and the results back.
  struct Buffer {
    std::uint32_t tiles[LaunchingDevice::max_threads / tile_pixels];
    alignas(16) unsigned long long rays;
    alignas(16) std::byte results[LaunchingDevice::max_threads * sizeof(glm::vec4)];
  };

  template <class Result>
  Outcome<Result> run(device::Launch launch, std::uint32_t threads) {
    auto* host = static_cast<Buffer*>(host_.get());
    auto* gpu = static_cast<Buffer*>(gpu_.get());
    cudaStream_t stream = stream_.get();
    std::copy_n(launch.tiles, launch.tile_count, host->tiles);
    host->rays = 0;
    launch.tiles = gpu->tiles;
    card_.select();
    card_.check(cudaMemcpyAsync(gpu, host, offsetof(Buffer, results), cudaMemcpyHostToDevice, stream),
                "send the tiles");
    card_.check(cudaEventRecord(start_.get(), stream), "record an event");
    card_.check(device::launch_kernel(launch, threads, reinterpret_cast<Result*>(gpu->results), &gpu->rays, stream),
                "launch a kernel");
    card_.check(cudaEventRecord(end_.get(), stream), "record an event");
    const std::size_t bytes = offsetof(Buffer, results) - offsetof(Buffer, rays) + threads * sizeof(Result);
    card_.check(cudaMemcpyAsync(&host->rays, &gpu->rays, bytes, cudaMemcpyDeviceToHost, stream), "fetch the results");
    card_.check(cudaEventRecord(copied_.get(), stream), "record an event");
    card_.check(cudaEventSynchronize(copied_.get()), "run a kernel");
    clock_.add(start_.get(), end_.get());
    return {reinterpret_cast<const Result*>(host->results), host->rays};
  }

  Card card_;
  BusyClock& clock_;
  GpuMemory gpu_;
  CudaHandle<void, &cudaFreeHost> host_;
  CudaHandle<CUstream_st, &cudaStreamDestroy> stream_;
  CudaEvent start_;
  CudaEvent end_;
  CudaEvent copied_;
};

class CudaGpu final : public LaunchingDevice {
 public:
  CudaGpu(const Card& card, const GpuSurvey::Gpu& gpu) : card_(card), clock_(card) {
    const std::string loading = fmt::format("load the kernels for its architecture, sm_{}", gpu.capability);
    card.check(device::load_kernels(), loading.c_str());
    int processors = 0;
    card.check(cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, gpu.index), "count its processors");
    // While one stream's results are added up, the other's kernel runs.
    std::vector<std::unique_ptr<Launcher>> launchers(2);
    for (auto& launcher : launchers) launcher = std::make_unique<StreamLauncher>(card, clock_);
    set_up(fmt::format("cuda:{}", gpu.index), gpu.name, processors * 2048, std::move(launchers));
  }

  [[nodiscard]] double busy_seconds() const override { return clock_.seconds(); }

 private:
  std::byte* allocate(std::size_t bytes) override {
    memory_.reset();
    memory_ = card_.allocate(bytes);
    return static_cast<std::byte*>(memory_.get());
  }

  void upload(std::byte* to, std::span<const std::byte> bytes) override {
    card_.select();
    card_.check(cudaMemcpy(to, bytes.data(), bytes.size(), cudaMemcpyHostToDevice), "upload the scene");
    // A copy from unpinned memory may return before it has arrived, and the launchers' streams would not wait for it.
    card_.check(cudaStreamSynchronize(nullptr), "upload the scene");
  }

  Card card_;
  BusyClock clock_;
  GpuMemory memory_;
};

}  // namespace

std::unique_ptr<Device> open_gpu(int index) {
  const GpuSurvey survey = survey_gpus();
  if (survey.gpus.empty()) fail("cuda:{}: {}", index, survey.problem);
  if (index < 0 || index >= std::ssize(survey.gpus))
    fail("cuda:{}: there is no such GPU; the last is cuda:{}", index, survey.gpus.size() - 1);
  const GpuSurvey::Gpu& gpu = survey.gpus[index];
  if (!gpu.problem.empty()) fail("cuda:{} ({}): {}", index, gpu.name, gpu.problem);
  const Card card(index);
  card.select();
  return std::make_unique<CudaGpu>(card, gpu);
}

}  // namespace cutrace
