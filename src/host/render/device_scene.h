#pragma once

#include "host/backend/device.h"
#include "host/bake/baked_scene.h"
#include "host/bake/cameras.h"
#include "host/bake/portal_lights.h"
#include "host/render/device_lighting.h"
#include "host/render/learn/learned.h"

namespace cutrace {

/// A scene buffer in a device's memory.
struct SceneCopy {
  BufferHeader header;
  DeviceBuffer buffer;
  std::byte* base = nullptr;
};

/// One device's copy of a scene buffer, with the cameras, the lighting and the portals that go with it.
class DeviceScene {
 public:
  explicit DeviceScene(Device& device) : device_(&device), device_lighting_(device) {}

  /// Uploads the sections that have changed since the last call. A CPU works on the
  /// baker's own bytes if it `may_borrow` them.
  void update(const BakedScene& baked, bool may_borrow);
  /// Makes the next `update` upload everything, as it must for another scene.
  void forget() { copy_->header = {}; }
  /// Goes on with a copy that someone else keeps, and that may be empty.
  void use(std::shared_ptr<SceneCopy> copy);

  void set_cameras(const BakedCameras& cameras);
  /// The first view of the film is this one of the cameras.
  void set_first_view(int view) { first_view_ = view; }
  /// Lights the scene with the first of the `views` or, if they are `for_each_view`, with all. With none, it has its
  /// own lighting. An `update` that changes the scene undoes this.
  void set_lighting(std::span<const ViewLighting> views, bool for_each_view);
  void set_enclosure(const Enclosure& enclosure);
  /// These hold until they are replaced. An empty one turns the method off.
  void set_guide(const LearnedGuide& guide);
  void set_caustics(const LearnedCaustics& caustics);

  [[nodiscard]] Device& device() const { return *device_; }
  [[nodiscard]] const BufferHeader& header() const { return copy_->header; }
  /// Its pointers are to the device's memory.
  [[nodiscard]] SceneView view() const;

 private:
  Device* device_;
  std::shared_ptr<SceneCopy> copy_ = std::make_shared<SceneCopy>();
  DeviceBuffer camera_buffer_;
  std::span<const device::Camera> cameras_;
  std::uint32_t camera_poses_ = 1;
  int first_view_ = 0;
  DeviceLighting device_lighting_;
  DeviceBuffer view_lighting_buffer_;
  std::span<const device::Lighting> view_lightings_;
  device::Features lighting_features_ = 0;
  bool relit_ = false;
  PortalBase without_portals_;
  device::Lighting lighting_;
  device::Guide guide_;
  device::Caustics caustics_;  // Only what is learned is set.
  std::array<DeviceBuffer, 3> learned_buffers_;
};

}  // namespace cutrace
