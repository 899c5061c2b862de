// The paths of one block of samples of one tile, and all that one stage hands to the next.
#pragma once

#include "device/kernel/bounce.h"
#include "host/backend/cpu/tracer.h"

namespace cutrace::cpu {

struct HitMaterial {
  uint32_t index;
  uint32_t traits;
};

/// The columns that move together when paths are grouped.
struct Paths {
  Soa<PathState> states;
  Soa<Hit> hits;
  Soa<HitMaterial> materials;
  Soa<uint32_t> samples;  ///< The entry of Batch::sums that the path adds its light to.

  CUTRACE_FN Soa<Ray>& rays() { return states.part(&PathState::ray); }

  CUTRACE_FN void set(Lane lane, const PathState& path, uint32_t sample) {
    states.set(lane, path);
    hits.set(lane, no_hit(path.alive() ? far_away : 0));
    samples.set(lane, sample);
  }
};

/// What a camera ray is made from.
struct Start {
  vec2 corner;  ///< The top left of the pixel.
  uint32_t key;
  uint32_t sample;
};

/// A path's density as in caustic_mis.h, which holds only until its next bounce.
struct CameraDensity {
  float value;
  int bounces;
};

struct Batch {
  Soa<Start> starts;
  Paths paths;    ///< In the order in which they are traced.
  Paths grouped;  ///< The same paths, grouped by what they hit. The columns below are in this order.
  Soa<vec4> planes;
  Soa<Sphere> spheres;
  Soa<Triangle> triangles;
  Soa<InstanceTransform> transforms;
  std::array<TextureLookup, soa_size> color_lookups;
  Soa<Footprint> sky_footprints;
  Soa<TexelSquare<int>> sky_indices;
  Soa<TexelSquare<vec4>> sky_texels;
  Soa<SkyCell> sky_cells;
  Soa<SkyEval> sky;
  Soa<vec4> colors;  ///< A gather reads four words, of which the last is unused.
  Soa<Material> materials;
  Soa<Surface> surfaces;
  Soa<PrincipledMaps> principled_maps;
  Soa<Shading<Extended>> extended;
  Soa<DirectLight> direct;
  Soa<Light> picked_lights;
  Soa<ShadowRay> shadows;
  Soa<Hit> shadow_hits;
  Soa<vec3> light;                     ///< What a vector loop has found for a scalar one to add to `sums`.
  Soa<uint32_t> keys;                  ///< Scratch space for what paths are grouped or selected by.
  std::array<vec4, batch_paths> sums;  ///< The radiance and coverage of each sample.
  // Only some scenes use these. The arrays are by sample too, and so need not move when paths are grouped.
  Soa<Medium> media;
  Soa<GuideCell> guide_cells;
  std::array<VolumeState, batch_paths> volumes;
  std::array<CameraDensity, batch_paths> camera_densities;
  std::array<PathLog, batch_paths> logs;
  std::array<MattePath, batch_paths> mattes;
  Selection chosen;
  Tracer tracer;

  CUTRACE_FN Soa<LightSample>& light_samples() { return direct.part(&DirectLight::sample); }
  CUTRACE_FN void add_light(Lane lane, const vec3& gain) { sums[grouped.samples[lane]] += vec4(gain, 0); }
  [[nodiscard]] CUTRACE_FN const Material& material(const SceneView& scene, Lane lane) const {
    return scene.materials[grouped.materials[lane].index];
  }
  [[nodiscard]] CUTRACE_FN Receiver receiver(Lane lane) const {
    return {surfaces[lane].origin, direct[lane].receiver_normal};
  }
};

template <class Texel>
CUTRACE_FN void prefetch(const Span<Texel>& texels, const TexelSquare<int>& indices) {
  __builtin_prefetch(&texels[indices.top_left]);
  __builtin_prefetch(&texels[indices.bottom_left]);
}

/// The parameters that every stage starts with.
#define CUTRACE_STAGE_INPUTS                                                                                     \
  [[maybe_unused]] const SceneView& __restrict scene, [[maybe_unused]] const TraceSettings& __restrict settings, \
      Batch& __restrict batch, Range range

}  // namespace cutrace::cpu
