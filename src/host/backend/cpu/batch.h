// The paths of one tile, between the stages.
#pragma once

#include "device/path/integrator.h"
#include "host/backend/cpu/tracer.h"

namespace cutrace::cpu {

/// A path but for its ray.
struct Cargo {
  vec3 throughput;
  Sampler sampler;
  PreviousVertex previous;
  uint32_t sample;  ///< Where its light is added up.
};

struct HitMaterial {
  uint32_t material;
  uint32_t traits;
};

struct Paths {
  RayBatch traced;
  Soa<Cargo> cargo;
  Soa<HitMaterial> materials;

  CUTRACE_FN PathState operator[](std::ptrdiff_t lane) const {
    const Cargo rest = cargo[lane];
    return {traced.rays[lane], rest.throughput, rest.sampler, rest.previous};
  }

  CUTRACE_FN void set(std::ptrdiff_t lane, const PathState& path, uint32_t sample) {
    traced.rays.set(lane, path.ray);
    traced.hits.set(lane, no_hit(path.alive() ? far_away : 0));
    cargo.set(lane, {path.throughput, path.sampler, path.previous, sample});
  }
};

/// Where a sample starts.
struct Start {
  vec2 corner;  ///< Of its pixel.
  uint32_t key;
  uint32_t sample;
};

struct Batch {
  Soa<Start> starts;
  Paths paths;    ///< As they are traced.
  Paths grouped;  ///< The same by what they hit. The columns below go with these.
  Soa<uint32_t> groups;
  Soa<Triangle> triangles;
  Soa<InstanceTransform> transforms;
  std::array<Footprint, soa_size> footprints;
  Soa<SkyFootprint> sky_footprints;
  Soa<SkyCell> sky_cells;
  Soa<SkyEval> sky;
  Soa<Surface> surfaces;
  Soa<Shading<Principled>> principled;
  Soa<vec3> receiver_normals;
  Soa<LightPick> picks;
  Soa<Light> picked_lights;
  Soa<LightSample> light_samples;
  RayBatch shadows;
  Soa<vec3> light;                             ///< On its way to `sums`.
  std::array<vec4, batch_paths + chunk> sums;  ///< Of each sample. Padding adds nothing to the last few.
  Selection chosen;
  Tracer tracer;
};

/// All that a stage works on.
#define CUTRACE_STAGE_INPUTS                                                                                     \
  [[maybe_unused]] const SceneView& __restrict scene, [[maybe_unused]] const TraceSettings& __restrict settings, \
      Batch& __restrict batch, Range range

CUTRACE_FN void add_light(Batch& batch, std::ptrdiff_t lane, const vec3& light) {
  batch.sums[batch.grouped.cargo[lane].sample] += vec4(light, 0);
}

}  // namespace cutrace::cpu
