// Embree on the same primitives, with its default settings: they are its fastest, since they are not watertight.
#pragma once

#include <embree4/rtcore.h>

#include <memory>

#include "device/geometry/surface_point.h"
#include "rays/workload.h"

namespace cutrace {

class EmbreePeer {
 public:
  /// Takes the scene as baked with `Accel::none`, whose meshes are then listed. It must outlive this.
  explicit EmbreePeer(const SceneView& flat) : flat_(flat) { build(); }

  void build() {
    world_ = new_scene();
    std::vector<Handle> forms;
    const device::AccelView& accel = flat_.accel;
    for (std::uint32_t i = 0; i < accel.meshes.size; ++i) {
      forms.push_back(new_scene());
      add_mesh(i < accel.world_meshes ? world_.get() : forms[i].get(), accel.meshes[i]);
      if (i >= accel.world_meshes) rtcCommitScene(forms[i].get());
    }
    const Handle ball = new_scene();
    add_spheres(ball.get(), flat_.spheres.size - 1, 1);
    rtcCommitScene(ball.get());
    add_spheres(world_.get(), 0, flat_.spheres.size - 1);
    add_quads();
    for (std::uint32_t i = 0; i < flat_.instances.size; ++i) {
      const device::Instance& instance = flat_.instances[i];
      if (instance.root == device::none) continue;
      RTCGeometry geometry = rtcNewGeometry(device_.get(), RTC_GEOMETRY_TYPE_INSTANCE);
      rtcSetGeometryInstancedScene(geometry,
                                   instance.root == device::sphere_root ? ball.get() : forms[instance.root].get());
      rtcSetGeometryTransform(geometry, 0, RTC_FORMAT_FLOAT3X4_COLUMN_MAJOR, &instance.to_world);
      attach(world_.get(), geometry);
    }
    rtcCommitScene(world_.get());
  }

  /// One ray at a time. Returns how many hit.
  [[nodiscard]] std::size_t intersect(const RaySet& set) const {
    std::size_t found = 0;
    for (std::size_t i = 0; i < set.rays.size(); ++i) {
      const auto& [origin, direction, time] = set.rays[i];
      RTCRayHit query{{origin.x, origin.y, origin.z, 0, direction.x, direction.y, direction.z, 0,
                       set.limits[i].distance, ~0U, 0, 0},
                      {}};
      query.hit.geomID = RTC_INVALID_GEOMETRY_ID;
      set.any_hit ? rtcOccluded1(world_.get(), &query.ray) : rtcIntersect1(world_.get(), &query);
      found += query.ray.tfar < set.limits[i].distance ? 1 : 0;
    }
    return found;
  }

 private:
  using Handle = std::unique_ptr<RTCSceneTy, decltype(&rtcReleaseScene)>;

  [[nodiscard]] Handle new_scene() const { return {rtcNewScene(device_.get()), rtcReleaseScene}; }

  static void attach(RTCScene scene, RTCGeometry geometry) {
    rtcCommitGeometry(geometry);
    rtcAttachGeometry(scene, geometry);
    rtcReleaseGeometry(geometry);
  }

  template <class T>
  static T* buffer(RTCGeometry geometry, RTCBufferType type, RTCFormat format, std::size_t count) {
    return static_cast<T*>(rtcSetNewGeometryBuffer(geometry, type, 0, format, sizeof(T), count));
  }

  void add_mesh(RTCScene scene, const device::MeshBox& mesh) const {
    RTCGeometry geometry = rtcNewGeometry(device_.get(), RTC_GEOMETRY_TYPE_TRIANGLE);
    rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, flat_.vertices.data, 0,
                               sizeof(device::Vertex), flat_.vertices.size);
    rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3,
                               &device::vertex_indices(flat_, mesh.first), 0, sizeof(glm::uvec3), mesh.count);
    attach(scene, geometry);
  }

  void add_spheres(RTCScene scene, std::uint32_t first, std::uint32_t count) const {
    if (count == 0) return;
    RTCGeometry geometry = rtcNewGeometry(device_.get(), RTC_GEOMETRY_TYPE_SPHERE_POINT);
    auto* points = buffer<glm::vec4>(geometry, RTC_BUFFER_TYPE_VERTEX, RTC_FORMAT_FLOAT4, count);
    for (std::uint32_t i = 0; i < count; ++i) {
      const device::Sphere& sphere = flat_.spheres[first + i];
      points[i] = {sphere.anchor - sphere.spoke, sphere.radius};
    }
    attach(scene, geometry);
  }

  void add_quads() const {
    if (flat_.quads.size == 0) return;
    RTCGeometry geometry = rtcNewGeometry(device_.get(), RTC_GEOMETRY_TYPE_QUAD);
    auto* corners = buffer<glm::vec3>(geometry, RTC_BUFFER_TYPE_VERTEX, RTC_FORMAT_FLOAT3, 4 * flat_.quads.size);
    auto* indices = buffer<glm::uvec4>(geometry, RTC_BUFFER_TYPE_INDEX, RTC_FORMAT_UINT4, flat_.quads.size);
    for (std::uint32_t i = 0; i < flat_.quads.size; ++i) {
      const device::Quad& quad = flat_.quads[i];
      const glm::dmat4 from_planes =
          glm::inverse(glm::transpose(glm::dmat4(quad.u, quad.v, quad.height, {0, 0, 0, 1})));
      for (int k = 0; k < 4; ++k)
        corners[4 * i + k] = from_planes * glm::dvec4(k == 1 || k == 2 ? 1 : -1, k >= 2 ? 1 : -1, 0, 1);
      indices[i] = 4 * i + glm::uvec4(0, 1, 2, 3);
    }
    attach(world_.get(), geometry);
  }

  const SceneView& flat_;
  std::unique_ptr<RTCDeviceTy, decltype(&rtcReleaseDevice)> device_{rtcNewDevice(nullptr), rtcReleaseDevice};
  Handle world_{nullptr, rtcReleaseScene};
};

}  // namespace cutrace
