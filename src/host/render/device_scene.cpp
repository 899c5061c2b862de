#include "host/render/device_scene.h"

#include "host/bake/sky.h"
#include "host/system/scoped_timer.h"

namespace cutrace {
namespace {

template <class T>
device::Span<T> copy_to(Device& device, DeviceBuffer& buffer, const std::vector<T>& values) {
  return {{.data = buffer.assign(device, std::span(values))}, static_cast<std::uint32_t>(values.size())};
}

}  // namespace

void DeviceScene::update(const BakedScene& baked, bool may_borrow) {
  const BufferHeader& header = baked.header();
  if (header.sections == copy_->header.sections) return;
  const ScopedTimer timer("upload");
  auto uploaded = std::exchange(copy_->header, {}).sections;
  const std::span<std::byte> bytes = baked.bytes();
  if (may_borrow && device_->traits().host_memory) {
    copy_->base = bytes.data();
  } else {
    // What follows the static section may be a little larger in other frames.
    const bool grows = bytes.size() > copy_->buffer.capacity();
    copy_->base =
        copy_->buffer.reserve(*device_, bytes.size() + (grows ? (bytes.size() - header.sections[0].end) / 2 : 0));
    for (std::size_t i = 0; i < uploaded.size(); ++i) {
      const BufferSection& section = header.sections[i];
      if ((grows || section != uploaded[i]) && section.begin < section.end)
        device_->upload(copy_->base + section.begin, &bytes[section.begin], section.end - section.begin);
    }
  }
  copy_->header = header;
  set_lighting({}, false);
}

void DeviceScene::use(std::shared_ptr<SceneCopy> copy) {
  copy_ = std::move(copy);
  set_lighting({}, false);
}

void DeviceScene::set_lighting(std::span<const ViewLighting> views, bool for_each_view) {
  lighting_ = bind_offsets(copy_->header.offsets, copy_->base).lighting;
  without_portals_ = {lighting_, copy_->header.light_root, copy_->header.sun_fraction};
  view_lightings_ = {};
  lighting_features_ = 0;
  relit_ = !views.empty();
  if (views.empty()) return;
  // The baker may be at another context's time by now, so the scene's lights are read back from the device.
  const auto fetch = [&]<class T>(const device::Span<T>& array) {
    std::vector<T> values(array.size);
    if (!values.empty()) device_->download(values.data(), array.data, std::span(values).size_bytes());
    return values;
  };
  LightArrays arrays{fetch(lighting_.lights), fetch(lighting_.nodes), fetch(lighting_.shadowless)};
  const std::vector records = device_lighting_.upload(views, arrays, add_view_lights(copy_->header, views, arrays));
  lighting_ = records[0];
  without_portals_ = {lighting_, arrays.nodes[0], views[0].sky.baked()->power.sun_fraction};
  if (!arrays.shadowless.empty()) lighting_features_ = device::feature::shadowless_lights;
  if (!for_each_view) return;
  view_lightings_ = {view_lighting_buffer_.assign(*device_, std::span(records)), records.size()};
  lighting_features_ |= device::feature::view_lighting;
}

void DeviceScene::set_cameras(const BakedCameras& cameras) {
  cameras_ = {camera_buffer_.assign(*device_, std::span(cameras.records)), cameras.records.size()};
  camera_poses_ = cameras.poses;
}

void DeviceScene::set_enclosure(const Enclosure& enclosure) {
  const PortalLights added = make_portal_lights(without_portals_, enclosure);
  const auto write = [&]<class T>(const device::Span<T>& array, std::size_t index, std::span<const T> values) {
    if (!values.empty()) device_->upload(const_cast<T*>(array.data) + index, values.data(), values.size_bytes());
  };
  const device::Lighting& baked = without_portals_.lighting;
  write(baked.nodes, 0, std::span(&added.root, 1));
  write(baked.nodes, baked.nodes.size, std::span(added.nodes));
  write(baked.lights, baked.lights.size, std::span(added.lights));
  lighting_ = added.lighting;
}

void DeviceScene::set_guide(const LearnedGuide& guide) {
  guide_ = guide.cells.empty() ? device::Guide{} : guide.grid_shape;
  guide_.cells = copy_to(*device_, learned_buffers_[0], guide.cells);
  guide_.grid = copy_to(*device_, learned_buffers_[1], guide.grid);
}

void DeviceScene::set_caustics(const LearnedCaustics& caustics) {
  caustics_.caster_cdf = copy_to(*device_, learned_buffers_[2], caustics.caster_cdf);
  caustics_.light_paths = static_cast<float>(caustics.light_paths);
}

SceneView DeviceScene::view() const {
  SceneView scene = bind_offsets(copy_->header.offsets, copy_->base);
  scene.lighting = lighting_;
  scene.view_lightings = {{.data = view_lightings_.data()}, static_cast<std::uint32_t>(view_lightings_.size())};
  scene.features |= lighting_features_;
  scene.emissive |= relit_;
  scene.volumes.lit |= relit_;
  if (guide_.cells.size > 0) scene.guide = guide_;
  scene.caustics.caster_cdf = caustics_.caster_cdf;
  scene.caustics.light_paths = caustics_.light_paths;
  if (guide_.cells.size > 0 || caustics_.light_paths > 0) scene.features |= device::feature::learned;
  const std::span<const device::Camera> seen = cameras_.subspan(first_view_ * camera_poses_);
  scene.cameras.data = seen.data();
  scene.cameras.size = static_cast<std::uint32_t>(seen.size());
  scene.camera_poses = camera_poses_;
  if (camera_poses_ > 1) scene.features |= device::feature::motion;
  return scene;
}

}  // namespace cutrace
