#include "host/render/device_scene.h"

#include "host/system/scoped_timer.h"

namespace cutrace {

void DeviceScene::update(const BakedScene& baked, bool may_borrow) {
  const BufferHeader& header = baked.header();
  if (header.sections == header_.sections) return;
  const ScopedTimer timer("upload");
  auto uploaded = std::exchange(header_, {}).sections;
  const std::span<std::byte> bytes = baked.bytes();
  if (may_borrow && device_->traits().host_memory) {
    base_ = bytes.data();
  } else {
    // What follows the static section may be a little larger in other frames.
    const bool grows = bytes.size() > buffer_.capacity();
    base_ = buffer_.reserve(*device_, bytes.size() + (grows ? (bytes.size() - header.sections[0].end) / 2 : 0));
    for (std::size_t i = 0; i < uploaded.size(); ++i) {
      const BufferSection& section = header.sections[i];
      if ((grows || section != uploaded[i]) && section.begin < section.end)
        device_->upload(base_ + section.begin, &bytes[section.begin], section.end - section.begin);
    }
  }
  header_ = header;
  lighting_ = header.offsets.lighting;
}

void DeviceScene::set_cameras(const BakedCameras& cameras) {
  cameras_ = {camera_buffer_.assign(*device_, std::span(cameras.records)), cameras.records.size()};
  camera_poses_ = cameras.poses;
}

void DeviceScene::set_enclosure(const Enclosure& enclosure) {
  const PortalLights added = make_portal_lights(header_, enclosure);
  const auto write = [&]<class T>(const device::Span<T>& array, std::size_t index, std::span<const T> values) {
    if (!values.empty()) device_->upload(base_ + array.offset + index * sizeof(T), values.data(), values.size_bytes());
  };
  const device::Lighting& baked = header_.offsets.lighting;
  write(baked.nodes, 0, std::span(&added.root, 1));
  write(baked.nodes, baked.nodes.size, std::span(added.nodes));
  write(baked.lights, baked.lights.size, std::span(added.lights));
  lighting_ = added.lighting;
}

SceneView DeviceScene::view() const {
  SceneView scene = header_.offsets;
  scene.lighting = lighting_;
  scene = bind_offsets(scene, base_);
  const std::span<const device::Camera> seen = cameras_.subspan(first_view_ * camera_poses_);
  scene.cameras.data = seen.data();
  scene.cameras.size = static_cast<std::uint32_t>(seen.size());
  scene.camera_poses = camera_poses_;
  if (camera_poses_ > 1) scene.features |= device::feature::motion;
  return scene;
}

}  // namespace cutrace
