#pragma once

#include "device/light/light_shapes.h"
#include "device/material/texture.h"

namespace cutrace::device {

/// A direction's coordinates in the sky's image, from 0 to 1 and from the top left.
CUTRACE_FN vec2 sky_uv(const Sky& sky, const vec3& direction) {
  const float turns = polar_angle(-direction.z, direction.x) + sky.turn;
  return {saturate(0.5F + turns - round_nearest(turns)),
          2 * polar_angle(direction.y, std::sqrt(square(direction.x) + square(direction.z)))};
}

CUTRACE_FN Footprint sky_footprint(const Sky& sky, const vec2& uv) {
  return make_footprint(texel_pair(uv.y, sky.height, false), texel_pair(uv.x, sky.width, true), sky.width);
}

template <class Texel>
CUTRACE_FN vec3 image_radiance(const Sky& sky, const TexelSquare<Texel>& texels, const Footprint& at) {
  return sky.scale * texels.filter(at, [](const Texel& texel) { return vec3(texel); });
}

/// The pdf of directions in a cell of the sampling grid where the two CDFs rise by these steps.
CUTRACE_FN float sky_cell_pdf(const Sky& sky, float row_step, float column_step, float sine) {
  return row_step * column_step * static_cast<float>(sky.rows * sky.columns) / (2 * pi * pi * max(sine, 1e-6F));
}

/// The pdf with which `sample_sky` gives a direction, whose coordinates are `uv`.
CUTRACE_FN float sky_pdf(const Sky& sky, const vec2& uv, const vec3& direction) {
  const auto row = static_cast<int>(min(max(uv.y, 0), 1 - 2 * epsilon) * static_cast<float>(sky.rows));
  const int cell =
      row * (sky.columns + 1) + static_cast<int>(min(uv.x, 1 - 2 * epsilon) * static_cast<float>(sky.columns));
  return sky_cell_pdf(sky, sky.marginal_cdf[row + 1] - sky.marginal_cdf[row],
                      sky.conditional_cdf[cell + 1] - sky.conditional_cdf[cell],
                      std::sqrt(square(direction.x) + square(direction.z)));
}

CUTRACE_FN vec3 palette_radiance(const Sky& sky, const vec3& direction) {
  const vec3 turns = sky.frequency * (sincos(direction.x * (1.5F / pi)).y + 2 * direction.y) + sky.phase;
  const vec3 color = sky.base + sky.scale * vec3(sincos(turns.x).x, sincos(turns.y).x, sincos(turns.z).x);
  return {max(color.x, 0), max(color.y, 0), max(color.z, 0)};
}

struct SkyEval {
  vec3 radiance;
  float pdf;  ///< The pdf of `sample_sky`, or zero if the sky is not sampled.
};

CUTRACE_FN SkyEval eval_sky(const Sky& sky, const vec3& direction) {
  if (sky.kind == SkyKind::gradient) return {sky.base + sky.scale * direction.y, 0};
  if (sky.kind == SkyKind::palette) return {palette_radiance(sky, direction), 0};
  const vec2 uv = sky_uv(sky, direction);
  const Footprint at = sky_footprint(sky, uv);
  return {image_radiance(sky, fetch(sky.texels, at), at), sky.sampled ? sky_pdf(sky, uv, direction) : 0};
}

/// The cell of a CDF in which a number falls, how far into the cell it falls, and the cell's probability.
struct CdfSample {
  int index;
  float within;
  float step;
};

CUTRACE_FN CdfSample sample_cdf(const Span<float>& cdf, const Span<std::uint16_t>& guide, float u) {
  const int count = static_cast<int>(cdf.size) - 1;
  const int bucket = static_cast<int>(min(u * static_cast<float>(count), static_cast<float>(count - 1)));
  int low = guide[bucket];
  // Nearly all searches end after this step, which needs no branch.
  low += static_cast<int>(cdf[low + 1] <= u);
  if (cdf[low + 1] <= u)
    low = static_cast<int>(partition_point(low, guide[bucket + 1], [&](uint32_t i) { return cdf[i + 1] <= u; }));
  const float step = cdf[low + 1] - cdf[low];
  return {low, saturate((u - cdf[low]) / step), step};
}

struct SkyCell {
  CdfSample row;
  CdfSample column;
};

CUTRACE_FN SkyCell sample_sky_cell(const Sky& sky, const vec2& u) {
  const CdfSample row = sample_cdf(sky.marginal_cdf, sky.marginal_guide, u.y);
  const int size = sky.columns + 1;
  return {row, sample_cdf(sky.conditional_cdf.subspan(row.index * size, size),
                          sky.conditional_guide.subspan(row.index * size, size), u.x)};
}

/// Samples a direction in the cell as if the radiance were 1. `with_sky_radiance` completes the sample.
CUTRACE_FN LightSample sample_sky(const Sky& sky, const SkyCell& cell) {
  const auto& [row, column] = cell;
  const vec2 around =
      sincos((static_cast<float>(column.index) + column.within) / static_cast<float>(sky.columns) - 0.5F - sky.turn);
  const vec2 down = sincos(0.5F * (static_cast<float>(row.index) + row.within) / static_cast<float>(sky.rows));
  const float pdf = sky_cell_pdf(sky, row.step, column.step, down.y);
  return {{around.y * down.y, down.x, -around.x * down.y}, far_away, vec3(pdf > sky.min_pdf ? 1 / pdf : 0), pdf};
}

/// Multiplies a sample of the sky or of a portal by the radiance behind it. `kind` is the sampled light's.
CUTRACE_FN LightSample with_sky_radiance(const Sky& sky, uint32_t kind, const LightSample& sample,
                                         const SkyEval& behind) {
  const float kept = (kind & light_kind::portal) != 0 && behind.pdf > sky.min_pdf ? 0 : 1;
  return {sample.direction, far_away, sample.weight * behind.radiance * kept, sample.pdf};
}

}  // namespace cutrace::device
