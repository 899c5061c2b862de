#include "host/mpi/remote_devices.h"

#include <atomic>

#include "host/mpi/requests.h"
#include "host/system/pool.h"
#include "host/system/together.h"

namespace cutrace {

void transfer(Serializer& serializer, Device::Traits& traits) {
  serializer(traits.id, traits.name, traits.bvh_layout, traits.full_load, traits.callers);
}

namespace {

enum class Function : std::uint8_t { close, allocate, free, upload, download, trace, probe, resolve };

/// One call of a Device's function. Its input follows it, and its output follows the answer. Its pointers mean
/// something only on the rank that has the device.
struct DeviceCall {
  Function function = Function::close;
  void* address = nullptr;
  std::size_t bytes = 0;
  TraceJob job;
  device::Resolve kernel{};
  std::size_t input_bytes = 0;
  std::size_t output_bytes = 0;
};

struct DeviceAnswer {
  std::byte* address = nullptr;
  DeviceMemory* owner = nullptr;
  std::uint64_t rays = 0;
  double busy_seconds = 0;
};

class RemoteDevice final : public Device {
 public:
  /// It has a channel for each of its callers.
  RemoteDevice(Traits traits, Channel channel) {
    traits_ = std::move(traits);
    for (int i = 0; i < traits_.callers; ++i, ++channel.tag) channels_.add(channel);
  }
  ~RemoteDevice() override {
    for (const Channel& channel : channels_.items()) channel.send(DeviceCall());
  }

  DeviceMemory allocate(std::size_t bytes) override {
    const DeviceAnswer answer = call({Function::allocate, nullptr, bytes});
    return {answer.address, [this, owner = answer.owner](std::byte*) { call({Function::free, owner}); }};
  }

  void upload(void* to, const void* from, std::size_t bytes) override {
    constexpr std::size_t max_bytes = 64 << 20;  // The other rank holds one call's input twice.
    for (std::size_t done = 0; done < bytes; done += max_bytes) {
      call({Function::upload, static_cast<std::byte*>(to) + done},
           {static_cast<const std::byte*>(from) + done, std::min(max_bytes, bytes - done)});
    }
  }

  void download(void* to, const void* from, std::size_t bytes) override {
    call({Function::download, const_cast<void*>(from)}, {}, {static_cast<std::byte*>(to), bytes});
  }

  std::uint64_t trace(const TraceJob& job, std::span<const std::uint32_t> tiles) override {
    return call({.function = Function::trace, .job = job}, std::as_bytes(tiles)).rays;
  }

  void probe(const SceneView& scene, std::span<const device::Ray> rays, std::span<device::ProbeHit> hits) override {
    call({.function = Function::probe, .job = {scene}}, std::as_bytes(rays), std::as_writable_bytes(hits));
  }

  void resolve(const device::Resolve& kernel) override { call({.function = Function::resolve, .kernel = kernel}); }

  [[nodiscard]] double busy_seconds() const override { return busy_seconds_; }

 private:
  DeviceAnswer call(DeviceCall request, std::span<const std::byte> input = {}, std::span<std::byte> output = {}) {
    request.input_bytes = input.size();
    request.output_bytes = output.size();
    const Pool<Channel>::Lease channel = channels_.take();
    channel->send(request);
    channel->send_raw(input);
    DeviceAnswer answer;
    channel->receive(answer);
    channel->receive_raw(output);
    busy_seconds_ = std::max<double>(busy_seconds_, answer.busy_seconds);
    return answer;
  }

  Pool<Channel> channels_;
  std::atomic<double> busy_seconds_ = 0;
};

template <class T>
std::span<T> items_in(std::vector<std::byte>& bytes) {
  return {reinterpret_cast<T*>(bytes.data()), bytes.size() / sizeof(T)};
}

/// Answers the calls on one channel until it is closed.
void serve_device(Device& device, const Channel& channel) {
  using enum Function;
  std::vector<std::byte> input;
  std::vector<std::byte> output;
  for (DeviceCall call; channel.receive(call), call.function != close;) {
    input.resize(call.input_bytes);
    output.resize(call.output_bytes);
    channel.receive_raw(std::span(input));
    DeviceAnswer answer;
    if (call.function == allocate) {
      answer.owner = new DeviceMemory(device.allocate(call.bytes));
      answer.address = answer.owner->get();
    }
    if (call.function == free) delete static_cast<DeviceMemory*>(call.address);
    if (call.function == upload) device.upload(call.address, input.data(), input.size());
    if (call.function == download) device.download(output.data(), call.address, output.size());
    if (call.function == trace) answer.rays = device.trace(call.job, items_in<std::uint32_t>(input));
    if (call.function == probe)
      device.probe(call.job.scene, items_in<device::Ray>(input), items_in<device::ProbeHit>(output));
    if (call.function == resolve) device.resolve(call.kernel);
    answer.busy_seconds = device.busy_seconds();
    channel.send(answer);
    channel.send_raw(std::span(output));
  }
}

}  // namespace

Devices borrow_devices(World& world, const std::string& choice) {
  Devices devices = open_rank_devices(world, choice);
  request_of_all(world, Request::lend_devices);
  for (int rank = 1; rank < world.size(); ++rank) {
    Channel channel = control_channel(world, rank);
    std::vector<Device::Traits> offered;
    channel.receive(offered);
    ++channel.tag;
    for (Device::Traits& traits : offered) {
      traits.id += fmt::format("@{}", rank);
      devices.all.push_back(std::make_unique<RemoteDevice>(traits, channel));
      channel.tag += traits.callers;
    }
  }
  return devices;
}

void lend_devices(World& world, const Devices& devices) {
  std::vector<Device::Traits> offered;
  std::vector<Device*> served;  // There is one entry for each channel.
  for (const auto& device : devices.all) {
    offered.push_back(device->traits());
    served.insert(served.end(), device->traits().callers, device.get());
  }
  const Channel control = control_channel(world, 0);
  control.send(offered);
  run_together(served.size(), [&](std::size_t i) {
    world.or_abort([&] { serve_device(*served[i], {&world, 0, control.tag + 1 + static_cast<int>(i)}); });
  });
}

}  // namespace cutrace
