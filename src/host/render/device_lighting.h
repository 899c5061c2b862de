#pragma once

#include <list>

#include "host/backend/device.h"
#include "host/bake/view_lights.h"

namespace cutrace {

/// One device's copy of the lights of single views, and of the skies that they have had.
class DeviceLighting {
 public:
  explicit DeviceLighting(Device& device) : device_(&device) {}

  /// Uploads what `add_view_lights` has made, with room for portals after it. Returns the records with addresses.
  std::vector<device::Lighting> upload(std::span<const ViewLighting> views, const LightArrays& arrays,
                                       std::vector<device::Lighting> records);

 private:
  struct HeldSky {
    std::weak_ptr<const BakedSky> sky;
    DeviceBuffer buffer;
  };

  const std::byte* address_of(const std::shared_ptr<const BakedSky>& sky);
  void drop_skies(std::span<const ViewLighting> wanted);

  Device* device_;
  std::list<HeldSky> skies_;  // The one that was used last is first.
  DeviceBuffer lights_;
  DeviceBuffer nodes_;
  DeviceBuffer shadowless_;
};

}  // namespace cutrace
