#include "host/mpi/remote_devices.h"

#include <algorithm>
#include <atomic>

#include "host/mpi/requests.h"
#include "host/system/bounded_queue.h"
#include "host/system/pages.h"
#include "host/system/together.h"

namespace cutrace {

void transfer(Serializer& serializer, Device::Traits& traits) {
  serializer(traits.id, traits.name, traits.bvh_layout, traits.sample_block, traits.full_load, traits.callers);
}

namespace {

struct DeviceCall {
  enum class Kind : std::uint8_t { close, load, trace, trace_aovs };

  Kind kind = Kind::close;
  BufferHeader header;  ///< Of a load, which the bytes from `first_byte` to `end_byte` follow.
  std::size_t first_byte = 0;
  std::size_t end_byte = 0;
  TraceSettings settings;
  SampleRange samples;
};

struct DeviceAnswer {
  std::uint64_t rays = 0;
  double busy_seconds = 0;
};

class RemoteDevice final : public Device {
 public:
  /// It has a line for each of its callers.
  RemoteDevice(Traits traits, Channel first_channel) : traits_(std::move(traits)), idle_channels_(traits_.callers) {
    for (int i = 0; i < traits_.callers; ++i, ++first_channel.tag) idle_channels_.put(first_channel);
  }

  ~RemoteDevice() override {
    idle_channels_.close();
    while (const std::optional<Channel> channel = idle_channels_.take())
      channel->send(DeviceCall(), std::vector<std::uint32_t>());
  }

  [[nodiscard]] const Traits& traits() const override { return traits_; }
  [[nodiscard]] double busy_seconds() const override { return busy_seconds_; }

  void load(const BakedScene& scene) override {
    const BufferHeader& header = scene.header();
    const bool has_fixed_part = header.fixed_hash == loaded_.fixed_hash && header.fixed_bytes == loaded_.fixed_bytes;
    const std::size_t first = has_fixed_part ? header.fixed_bytes : 0;
    loaded_ = header;
    call({DeviceCall::Kind::load, header, first, scene.bytes().size()}, {},
         [&](const Channel& channel) { channel.send_raw(scene.bytes().subspan(first)); });
  }

  std::uint64_t trace(const TraceSettings& settings, const Work& work, Film& film) override {
    std::vector<glm::dvec4> sums(work.tiles.size() * tile_pixels);
    const std::uint64_t rays = call({.kind = DeviceCall::Kind::trace, .settings = settings, .samples = work.samples},
                                    work.tiles, {}, std::as_writable_bytes(std::span(sums)));
    for (std::size_t i = 0; i < work.tiles.size(); ++i)
      film.add(work.tiles[i], &sums[i * tile_pixels], work.samples.count);
    return rays;
  }

  std::uint64_t trace_aovs(const TraceSettings& settings, const Work& work, std::span<Aovs> results) override {
    return call({.kind = DeviceCall::Kind::trace_aovs, .settings = settings, .samples = work.samples}, work.tiles, {},
                std::as_writable_bytes(results));
  }

 private:
  std::uint64_t call(const DeviceCall& request, std::span<const std::uint32_t> tiles,
                     const std::function<void(const Channel&)>& send_more, std::span<std::byte> results = {}) {
    const std::vector<std::uint32_t> listed(tiles.begin(), tiles.end());
    const Channel channel = *idle_channels_.take();
    channel.send(request, listed);
    if (send_more) send_more(channel);
    DeviceAnswer answer;
    channel.receive(answer);
    channel.receive_raw(results);
    idle_channels_.put(channel);
    busy_seconds_ = std::max<double>(busy_seconds_, answer.busy_seconds);
    return answer.rays;
  }

  Traits traits_;
  BoundedQueue<Channel> idle_channels_;
  BufferHeader loaded_;
  std::atomic<double> busy_seconds_ = 0;
};

/// Answers one line of a device, whose lines share the block.
class DeviceServer {
 public:
  DeviceServer(Device& device, Pages& buffer, const Channel& channel)
      : device_(device), buffer_(buffer), channel_(channel) {}

  void serve() {
    while (true) {
      channel_.receive(call_, tiles_);
      if (call_.kind == DeviceCall::Kind::close) return;
      if (call_.kind == DeviceCall::Kind::load) load();
      if (call_.kind == DeviceCall::Kind::trace) trace();
      if (call_.kind == DeviceCall::Kind::trace_aovs) trace_aovs();
    }
  }

 private:
  void load() {
    buffer_.reserve(call_.end_byte);
    const std::span bytes(buffer_.data(), call_.end_byte);
    channel_.receive_raw(bytes.subspan(call_.first_byte));
    *reinterpret_cast<BufferHeader*>(bytes.data()) = call_.header;
    device_.load(BakedScene(bytes));
    answer(0);
  }

  void trace() {
    if (!film_ || film_->layout().tiles() != call_.settings.layout.tiles()) film_.emplace(call_.settings.layout);
    const std::uint64_t rays = device_.trace(call_.settings, {tiles_, call_.samples}, *film_);
    std::vector<glm::dvec4> sums;
    sums.reserve(tiles_.size() * tile_pixels);
    for (const std::uint32_t tile : tiles_) {
      const auto first = film_->sums().begin() + std::ptrdiff_t{tile} * tile_pixels;
      sums.insert(sums.end(), first, first + tile_pixels);
      film_->samples()[tile] = 0;
    }
    answer(rays);
    channel_.send_raw(std::span(sums));
  }

  void trace_aovs() {
    std::vector<Aovs> results(tiles_.size() * tile_pixels);
    answer(device_.trace_aovs(call_.settings, {tiles_, call_.samples}, results));
    channel_.send_raw(std::span(results));
  }

  void answer(std::uint64_t rays) const { channel_.send(DeviceAnswer{rays, device_.busy_seconds()}); }

  Device& device_;
  Pages& buffer_;
  Channel channel_;
  DeviceCall call_;
  std::vector<std::uint32_t> tiles_;
  std::optional<Film> film_;
};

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
      devices.owned.push_back(std::make_unique<RemoteDevice>(traits, channel));
      channel.tag += traits.callers;
    }
  }
  const Device::Traits& first = devices.owned.front()->traits();
  for (const Device* device : devices.all()) {
    if (device->traits().bvh_layout != first.bvh_layout) {
      fail("devices {} and {}: a CPU and a GPU cannot share a render", first.id, device->traits().id);
    }
  }
  return devices;
}

void lend_devices(World& world, const Devices& devices) {
  Channel channel = control_channel(world, 0);
  std::vector<Device::Traits> offered;
  for (const Device* device : devices.all()) offered.push_back(device->traits());
  channel.send(offered);
  std::vector<Pages> blocks(offered.size());
  std::vector<DeviceServer> servers;
  for (std::size_t i = 0; i < offered.size(); ++i) {
    for (int caller = 0; caller < offered[i].callers; ++caller) {
      ++channel.tag;
      servers.emplace_back(*devices.owned[i], blocks[i], channel);
    }
  }
  run_together(servers.size(), [&](std::size_t i) { world.or_abort([&] { servers[i].serve(); }); });
}

}  // namespace cutrace
