// The stages that read the sky.
#pragma once

#include "host/backend/cpu/batch.h"

namespace cutrace::cpu {

template <vec3 (*Radiance)(const Sky&, const vec3&)>
CUTRACE_STAGE void read_plain_sky(CUTRACE_STAGE_INPUTS, const Soa<vec3>& __restrict directions) {
  for_lanes(range,
            [&](std::ptrdiff_t lane) { batch.sky.set(lane, {Radiance(scene.lighting.sky, directions[lane]), 0}); });
}

template <bool WithPdf>
CUTRACE_STAGE void read_sky_image(CUTRACE_STAGE_INPUTS, const Soa<vec3>& __restrict directions) {
  const Sky& sky = scene.lighting.sky;
  for_lanes(range, [&](std::ptrdiff_t lane) {
    const vec2 uv = sky_uv(sky, directions[lane]);
    batch.sky_footprints.set(lane, sky_footprint(sky, uv));
    batch.sky.set(lane, {vec3(0), WithPdf ? sky_pdf(sky, uv, directions[lane]) : 0});
  });
  for_each_lane(range, [&](std::ptrdiff_t lane) {
    __builtin_prefetch(sky.texels.data + batch.sky_footprints[lane].above);
    __builtin_prefetch(sky.texels.data + batch.sky_footprints[lane].below);
  });
  for_each_lane(range, [&](std::ptrdiff_t lane) {
    batch.sky.part<vec3>(offsetof(SkyEval, radiance)).set(lane, sky_filter(sky, batch.sky_footprints[lane]));
  });
}

/// `eval_sky` of each direction, into `batch.sky`.
inline void read_sky(CUTRACE_STAGE_INPUTS, const Soa<vec3>& directions, bool with_pdf) {
  const Sky& sky = scene.lighting.sky;
  const auto stage = sky.kind == SkyKind::gradient  ? read_plain_sky<gradient_radiance>
                     : sky.kind == SkyKind::palette ? read_plain_sky<palette_radiance>
                     : sky.sampled && with_pdf      ? read_sky_image<true>
                                                    : read_sky_image<false>;
  stage(scene, settings, batch, range, directions);
}

inline CUTRACE_STAGE void add_sky(CUTRACE_STAGE_INPUTS, int bounces) {
  for_lanes(range, [&](std::ptrdiff_t lane) {
    batch.light.set(lane,
                    sky_contribution<false>(scene.lighting, settings, batch.grouped[lane], batch.sky[lane], bounces));
  });
  for_each_lane(range, [&](std::ptrdiff_t lane) { add_light(batch, lane, batch.light[lane]); });
}

/// Few paths leave a room.
inline CUTRACE_STAGE void add_sky_with_portals(CUTRACE_STAGE_INPUTS, int bounces) {
  for (int lane = range.begin; lane < range.end; ++lane) {
    const PathState path = batch.grouped[lane];
    if (!path.alive()) continue;
    add_light(batch, lane, sky_contribution<true>(scene.lighting, settings, path, batch.sky[lane], bounces));
  }
}

inline CUTRACE_STAGE void add_suns(CUTRACE_STAGE_INPUTS, int bounces) {
  for (int lane = range.begin; lane < range.end; ++lane)
    add_light(batch, lane, sun_contribution(scene.lighting, settings, batch.grouped[lane], bounces));
}

/// The sky is the first light.
inline CUTRACE_STAGE void sample_sky_image(CUTRACE_STAGE_INPUTS) {
  const Sky& sky = scene.lighting.sky;
  batch.chosen.select(batch.picks.column(offsetof(LightPick, choice.child)), range,
                      [](const Words16& child) { return child == 0; });
  for (const uint32_t lane : batch.chosen)
    batch.sky_cells.set(lane, sample_sky_cell(sky, {batch.picks[lane].choice.u, batch.picks[lane].v}));
  for_lanes(range, [&](std::ptrdiff_t lane) {
    const LightTreeSample choice = batch.picks[lane].choice;
    batch.light_samples.set(lane, with_pmf(sample_sky(sky, batch.sky_cells[lane]), choice.pmf), choice.child == 0);
  });
}

inline CUTRACE_STAGE void apply_sky_radiance(CUTRACE_STAGE_INPUTS) {
  const Lighting& lighting = scene.lighting;
  const uint32_t sky_count = lighting.sky.sampled ? 1 : 0;
  for_lanes(range, [&](std::ptrdiff_t lane) {
    const uint32_t light = batch.picks[lane].choice.child;
    const bool portal = light - lighting.first_portal < lighting.portal_count;
    batch.light_samples.set(lane, with_sky_radiance(lighting.sky, batch.light_samples[lane], batch.sky[lane], portal),
                            portal || light < sky_count);
  });
}

}  // namespace cutrace::cpu
