// A GPU, through the CUDA runtime. The runtime keeps a current card and a last error for each thread, and a thread that
// has chosen no card opens card 0. So every call is made by one of the device's own threads, and the caller's thread
// is left as it was.
#include <algorithm>
#include <mutex>

#include "device/cuda/kernels.h"
#include "host/backend/cuda/launches.h"
#include "host/system/fail.h"
#include "host/system/thread_pool.h"

namespace cutrace {
namespace {

template <class T, auto Free>
using CudaHandle = std::unique_ptr<T, std::integral_constant<decltype(Free), Free>>;
using CudaEvent = CudaHandle<CUevent_st, &cudaEventDestroy>;

/// A multiprocessor's share of a launch. It keeps each of 16 warps busy eight times over, and its results take 1 MiB.
constexpr std::uint32_t max_tasks_per_processor = 4096;

/// A card with this much holds two of the largest scenes, so a second render never takes memory that the first needs.
constexpr std::size_t memory_for_two_scenes = std::size_t{36} << 30;

class CudaGpu final : public Device {
 public:
  explicit CudaGpu(const GpuSurvey::Gpu& gpu) {
    traits_ = {fmt::format("cuda:{}", gpu.index), gpu.name, BvhLayout::compressed};
    traits_.gpu = gpu.index;
    traits_.callers = callers;
    traits_.renders = gpu.memory_bytes >= memory_for_two_scenes ? max_renders : 1;
    try {
      run([&](Stream&) { set_up(gpu); });
    } catch (const Error&) {
      close();
      throw;
    }
  }
  ~CudaGpu() override { close(); }

  DeviceMemory allocate(std::size_t bytes) override {
    void* memory = nullptr;
    run([&](Stream&) { memory = allocate_here(bytes); });
    return {static_cast<std::byte*>(memory), [this](std::byte* own) { release([own] { cudaFree(own); }); }};
  }

  void upload(void* to, const void* from, std::size_t bytes) override {
    run([&](Stream& stream) { copy(stream, to, from, bytes, cudaMemcpyHostToDevice); });
  }

  void download(void* to, const void* from, std::size_t bytes) override {
    run([&](Stream& stream) { copy(stream, to, from, bytes, cudaMemcpyDeviceToHost); });
  }

  std::uint64_t trace(const TraceJob& job, std::span<const std::uint32_t> tiles) override {
    unsigned long long total = 0;
    run([&](Stream& stream) {
      cudaStream_t queue = stream.handle.get();
      const std::uint32_t max_tasks = processors_ * max_tasks_per_processor;
      const std::size_t count = result_count(job, tiles.size(), max_tasks);
      auto* results = scratch<glm::vec4>(stream, count + 1 + tiles.size());
      auto* counters = reinterpret_cast<device::Counters*>(results + count);
      auto* listed = reinterpret_cast<std::uint32_t*>(counters + 1);
      unsigned long long* rays = &counters->rays;
      check(cudaMemsetAsync(rays, 0, sizeof total, queue), "clear a counter");
      check(cudaMemcpyAsync(listed, tiles.data(), tiles.size_bytes(), cudaMemcpyHostToDevice, queue), "send the tiles");
      check(cudaEventRecord(stream.start.get(), queue), "record an event");
      if (job.light_paths.count > 0)
        check(launch_light_paths(job.scene, job.settings, job.light_paths, rays, queue), "launch a kernel");
      for_each_launch(
          job, {listed, tiles.size()}, max_tasks, results,
          [&](const auto& launch, const auto& accumulate) {
            check(launch_paths(launch, results, accumulate, counters, processors_, queue), "launch a kernel");
          },
          [&](const auto& launch, const auto& aovs) {
            check(launch_aovs(launch, aovs, rays, queue), "launch a kernel");
          });
      check(cudaEventRecord(stream.end.get(), queue), "record an event");
      check(cudaEventSynchronize(stream.end.get()), "run a kernel");
      add_busy_time(stream);
      copy(stream, &total, rays, sizeof total, cudaMemcpyDeviceToHost);
    });
    return total;
  }

  void probe(const SceneView& scene, std::span<const device::Ray> rays, std::span<device::ProbeHit> hits) override {
    run([&](Stream& stream) {
      auto* sent = reinterpret_cast<device::Ray*>(scratch<std::byte>(stream, rays.size_bytes() + hits.size_bytes()));
      auto* found = reinterpret_cast<device::ProbeHit*>(sent + rays.size());
      copy(stream, sent, rays.data(), rays.size_bytes(), cudaMemcpyHostToDevice);
      check(launch_probe(scene, sent, found, rays.size(), stream.handle.get()), "launch a kernel");
      copy(stream, hits.data(), found, hits.size_bytes(), cudaMemcpyDeviceToHost);
    });
  }

  void resolve(const device::Resolve& kernel) override {
    run([&](Stream& stream) {
      check(launch_resolve(kernel, stream.handle.get()), "launch a kernel");
      check(cudaStreamSynchronize(stream.handle.get()), "run a kernel");
    });
  }

  [[nodiscard]] double busy_seconds() const override { return busy_seconds_; }

 private:
  /// While one caller's launch drains, the other's fills the card. One more thread serves copies meanwhile.
  static constexpr int callers = 2;
  static constexpr int max_renders = 2;

  /// What each of the threads has for itself.
  struct Stream {
    CudaHandle<CUstream_st, &cudaStreamDestroy> handle;
    CudaEvent start;
    CudaEvent end;
    CudaHandle<void, &cudaFree> scratch;
    std::size_t scratch_bytes = 0;
  };

  template <class Task>
  void run(const Task& task) {
    const auto on_card = [&](std::size_t thread) {
      check(cudaSetDevice(traits_.gpu), "start");
      task(streams_[thread]);
    };
    threads_.submit(on_card).get();
  }

  /// Like `run`, for freeing, where nothing can be done about an error.
  void release(const std::function<void()>& task) {
    threads_.submit([&](std::size_t) { cudaSetDevice(traits_.gpu), task(); }).wait();
  }

  void check(cudaError_t status, std::string_view action) const {
    if (status == cudaSuccess) return;
    fail("{}: could not {}: {} ({})", traits_.id, action, cudaGetErrorString(status), cudaGetErrorName(status));
  }

  void set_up(const GpuSurvey::Gpu& gpu) {
    check(device::load_kernels(), fmt::format("load the kernels for its architecture, sm_{}", gpu.capability));
    check(cudaDeviceGetAttribute(&processors_, cudaDevAttrMultiProcessorCount, gpu.index), "count its processors");
    traits_.full_load = processors_ * 2048 / tile_pixels;
    for (Stream& stream : streams_) {
      cudaStream_t handle = nullptr;
      check(cudaStreamCreateWithFlags(&handle, cudaStreamNonBlocking), "make a stream");
      stream = {decltype(Stream::handle)(handle), make_event(), make_event()};
    }
    last_end_ = make_event();
    check(cudaEventRecord(last_end_.get()), "record an event");
    check(cudaEventSynchronize(last_end_.get()), "wait for an event");
  }

  void close() {
    release([this] { streams_ = {}, last_end_.reset(); });
  }

  /// A thread that waits for this event sleeps, and leaves its core to others.
  [[nodiscard]] CudaEvent make_event() const {
    cudaEvent_t event = nullptr;
    check(cudaEventCreateWithFlags(&event, cudaEventBlockingSync), "make an event");
    return CudaEvent(event);
  }

  [[nodiscard]] void* allocate_here(std::size_t bytes) const {
    void* memory = nullptr;
    const cudaError_t status = cudaMalloc(&memory, bytes);
    std::size_t free = 0;
    std::size_t total = 0;
    if (status == cudaErrorMemoryAllocation && cudaMemGetInfo(&free, &total) == cudaSuccess) {
      fail("{}: too little GPU memory: {} MiB are needed, and {} of {} MiB are free", traits_.id, (bytes >> 20) + 1,
           free >> 20, total >> 20);
    }
    check(status, "allocate memory");
    return memory;
  }

  /// The stream's scratch memory. It grows with room to spare, since freeing waits for the whole card.
  template <class T>
  T* scratch(Stream& stream, std::size_t count) const {
    if (const std::size_t bytes = count * sizeof(T); bytes > stream.scratch_bytes) {
      const std::size_t roomy = bytes + std::min<std::size_t>(bytes, 16 << 20);
      stream.scratch.reset(allocate_here(roomy));
      stream.scratch_bytes = roomy;
    }
    return static_cast<T*>(stream.scratch.get());
  }

  void copy(Stream& stream, void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind) const {
    check(cudaMemcpyAsync(to, from, bytes, kind, stream.handle.get()), "copy memory");
    check(cudaStreamSynchronize(stream.handle.get()), "copy memory");
  }

  /// Adds the part of the stream's last job that lies after all earlier ones. Events give milliseconds as floats, so
  /// each job is measured from the end of the one before, never from the start of a long run.
  void add_busy_time(Stream& stream) {
    const std::scoped_lock lock(clock_mutex_);
    float length = 0;
    float since_last = 0;
    check(cudaEventElapsedTime(&length, stream.start.get(), stream.end.get()), "time a kernel");
    check(cudaEventElapsedTime(&since_last, last_end_.get(), stream.end.get()), "time a kernel");
    if (since_last <= 0) return;
    busy_seconds_ += std::min(length, since_last) / 1000.0;
    std::swap(last_end_, stream.end);
  }

  int processors_ = 0;
  std::array<Stream, max_renders * callers + 1> streams_;
  std::mutex clock_mutex_;
  CudaEvent last_end_;
  std::atomic<double> busy_seconds_ = 0;
  ThreadPool threads_{streams_.size()};
};

}  // namespace

std::unique_ptr<Device> open_gpu(int index) {
  const GpuSurvey survey = survey_gpus();
  if (survey.gpus.empty()) fail("cuda:{}: {}", index, survey.problem);
  if (index < 0 || index >= std::ssize(survey.gpus))
    fail("cuda:{}: there is no such GPU; the last is cuda:{}", index, survey.gpus.size() - 1);
  const GpuSurvey::Gpu& gpu = survey.gpus[index];
  if (!gpu.problem.empty()) fail("cuda:{} ({}): {}", index, gpu.name, gpu.problem);
  return std::make_unique<CudaGpu>(gpu);
}

}  // namespace cutrace
