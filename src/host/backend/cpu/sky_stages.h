// The stages that read the sky, for rays that leave the scene and for light samples.
#pragma once

#include "host/backend/cpu/path_stages.h"

namespace cutrace::cpu {

template <SkyKind Kind>
CUTRACE_STAGE void read_plain_sky(CUTRACE_STAGE_INPUTS, const Soa<vec3>& __restrict directions) {
  Sky sky = scene.lighting.sky;
  sky.kind = Kind;  // As a constant, it leaves `eval_sky` with no branch.
  for_lanes(range, [&](Lane lane) { batch.sky.set(lane, eval_sky(sky, directions[lane])); });
}

template <bool WithPdf>
CUTRACE_STAGE void read_sky_image(CUTRACE_STAGE_INPUTS, const Soa<vec3>& __restrict directions) {
  const Sky& sky = scene.lighting.sky;
  for_lanes(range, [&](Lane lane) {
    const vec2 uv = sky_uv(sky, directions[lane]);
    const Footprint footprint = sky_footprint(sky, uv);
    batch.sky_footprints.set(lane, footprint);
    batch.sky_indices.set(lane, texel_indices(footprint));
    batch.sky.set(lane, {vec3(0), WithPdf ? sky_pdf(sky, uv, directions[lane]) : 0});
  });
  for_each_lane(range, [&](Lane lane) { prefetch(sky.texels, batch.sky_indices[lane]); });
  // A texel is read with the word after it. More of the sky's arrays follow the last.
  const auto gather = [&](auto texel, auto index) {
    const Soa<int>& indices = batch.sky_indices.part(index);
    batch.sky_texels.part(texel).gather(range, [&](Lane lane) { return &sky.texels[indices[lane]]; });
  };
  gather(&TexelSquare<vec4>::top_left, &TexelSquare<int>::top_left);
  gather(&TexelSquare<vec4>::top_right, &TexelSquare<int>::top_right);
  gather(&TexelSquare<vec4>::bottom_left, &TexelSquare<int>::bottom_left);
  gather(&TexelSquare<vec4>::bottom_right, &TexelSquare<int>::bottom_right);
  for_lanes(range, [&](Lane lane) {
    batch.sky.part(&SkyEval::radiance)
        .set(lane, image_radiance(sky, batch.sky_texels[lane], batch.sky_footprints[lane]));
  });
}

/// Puts `eval_sky` of each direction into `batch.sky`. The pdf is left at zero unless it is asked for.
inline void read_sky(CUTRACE_STAGE_INPUTS, const Soa<vec3>& directions, bool with_pdf) {
  const Sky& sky = scene.lighting.sky;
  const auto stage = sky.kind == SkyKind::gradient  ? read_plain_sky<SkyKind::gradient>
                     : sky.kind == SkyKind::palette ? read_plain_sky<SkyKind::palette>
                     : sky.sampled && with_pdf      ? read_sky_image<true>
                                                    : read_sky_image<false>;
  stage(scene, settings, batch, range, directions);
}

inline CUTRACE_STAGE void add_sky(CUTRACE_STAGE_INPUTS) {
  add_lights(batch, range, [&](Lane lane) {
    return sky_contribution<false>(scene.lighting, settings, batch.grouped.states[lane], batch.sky[lane]);
  });
}

/// A scalar loop will do for portals, since few paths leave a room.
inline CUTRACE_STAGE void add_sky_with_portals(CUTRACE_STAGE_INPUTS) {
  for_each_lane(range, [&](Lane lane) {
    const PathState path = batch.grouped.states[lane];
    if (path.alive()) batch.add_light(lane, sky_contribution<true>(scene.lighting, settings, path, batch.sky[lane]));
  });
}

inline CUTRACE_STAGE void add_suns(CUTRACE_STAGE_INPUTS) {
  for (int lane = range.begin; lane < range.end; ++lane)
    batch.add_light(lane, sun_contribution(scene.lighting, settings, batch.grouped.states[lane]));
}

inline CUTRACE_STAGE void sample_sky_image(CUTRACE_STAGE_INPUTS) {
  const Sky& sky = scene.lighting.sky;
  const Soa<uint32_t>& kinds = batch.picked_lights.part(&Light::kind);
  batch.chosen.select(kinds, range, light_kind::sky);
  for (const uint32_t lane : batch.chosen) batch.sky_cells.set(lane, sample_sky_cell(sky, batch.direct[lane].uv()));
  for_lanes(range, [&](Lane lane) {
    batch.light_samples().set(lane, sample_sky(sky, batch.sky_cells[lane]), (kinds[lane] & light_kind::sky) != 0);
  });
}

inline CUTRACE_STAGE void apply_sky_radiance(CUTRACE_STAGE_INPUTS) {
  for_lanes(range, [&](Lane lane) {
    const uint32_t kind = batch.picked_lights[lane].kind;
    const LightSample sample =
        with_sky_radiance(scene.lighting.sky, kind, batch.light_samples()[lane], batch.sky[lane]);
    batch.light_samples().set(lane, sample, (kind & light_kind::shows_sky) != 0);
  });
}

}  // namespace cutrace::cpu
