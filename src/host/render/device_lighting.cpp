#include "host/render/device_lighting.h"

#include <algorithm>

#include "host/bake/portal_lights.h"
#include "host/bake/sky.h"

namespace cutrace {

const std::byte* DeviceLighting::address_of(const std::shared_ptr<const BakedSky>& sky) {
  const std::span<const std::byte> bytes = sky->buffer.bytes();
  if (bytes.empty() || device_->traits().host_memory) return bytes.data();
  const auto held = std::ranges::find(skies_, sky, [](const HeldSky& one) { return one.sky.lock(); });
  if (held != skies_.end()) {
    skies_.splice(skies_.begin(), skies_, held);
  } else {
    DeviceBuffer buffer;
    buffer.assign(*device_, bytes);
    skies_.push_front({sky, std::move(buffer)});
  }
  return skies_.front().buffer.reserve(*device_, bytes.size());
}

/// Frees the skies that nobody holds any more, and the oldest of those that are past a budget.
void DeviceLighting::drop_skies(std::span<const ViewLighting> wanted) {
  constexpr std::size_t budget = std::size_t{2} << 30;
  std::size_t kept = 0;
  skies_.remove_if([&](const HeldSky& held) {
    const std::shared_ptr<const BakedSky> sky = held.sky.lock();
    const auto sky_of = [](const ViewLighting& view) -> auto& { return view.sky.baked(); };
    return !sky || ((kept += held.buffer.capacity()) > budget && std::ranges::count(wanted, sky, sky_of) == 0);
  });
}

std::vector<device::Lighting> DeviceLighting::upload(std::span<const ViewLighting> views, const LightArrays& arrays,
                                                     std::vector<device::Lighting> records) {
  drop_skies(views);
  lights_.reserve<device::Light>(*device_, arrays.lights.size() + max_portals);
  nodes_.reserve<device::LightNode>(*device_, arrays.nodes.size() + 1);
  const auto* lights = lights_.assign(*device_, std::span(arrays.lights));
  const auto* nodes = nodes_.assign(*device_, std::span(arrays.nodes));
  const auto* shadowless = shadowless_.assign(*device_, std::span(arrays.shadowless));
  for (std::size_t i = 0; i < records.size(); ++i) {
    device::Lighting& record = records[i];
    record.sky = bind_offsets(record.sky, address_of(views[i].sky.baked()));
    record.lights.data = lights;
    record.nodes.data = nodes;
    record.shadowless.data = shadowless + record.shadowless.offset;
  }
  return records;
}

}  // namespace cutrace
