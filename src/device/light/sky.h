#pragma once

#include "cutrace/records/lighting.h"
#include "device/light/light_sample.h"

namespace cutrace::device {

/// A place in the sky's image, from 0 to 1 and from the top left.
CUTRACE_FN vec2 sky_place(const Sky& sky, const vec3& direction) {
  const float turns = angle_of(-direction.z, direction.x) + sky.turn;
  return {saturate(0.5F + turns - nearest_whole(turns)),
          2 * angle_of(direction.y, std::sqrt(square(direction.x) + square(direction.z)))};
}

CUTRACE_FN vec3 sky_texel(const Sky& sky, const vec2& place) {
  const float x = place.x * static_cast<float>(sky.width) + 0.5F;
  const float y = saturate(place.y) * static_cast<float>(sky.height) + 0.5F;
  const int column = static_cast<int>(x);
  const int row = static_cast<int>(y);
  const int left = column > 0 ? column - 1 : sky.width - 1;
  const int right = column < sky.width ? column : 0;
  const int above = (row > 0 ? row - 1 : 0) * sky.width;
  const int below = (row < sky.height ? row : row - 1) * sky.width;
  const float share = x - static_cast<float>(column);
  return sky.scale * blend(blend(sky.texels[above + left], sky.texels[above + right], share),
                           blend(sky.texels[below + left], sky.texels[below + right], share),
                           y - static_cast<float>(row));
}

/// The density of directions where the running sums rise by these steps.
CUTRACE_FN float sky_density(const Sky& sky, float row_step, float column_step, float sine) {
  return row_step * column_step * static_cast<float>(sky.rows * sky.columns) / (2 * pi * pi * max(sine, 1e-6F));
}

struct SkyLight {
  vec3 radiance;
  float pdf;  ///< Of sample_sky. Only an image is sampled; materials find the smooth skies better.
};

template <SkyKind Kind>
CUTRACE_FN SkyLight sky_light(const Sky& sky, const vec3& direction) {
  if constexpr (Kind == SkyKind::gradient) {
    return {sky.base + sky.scale * direction.y, 0};
  } else if constexpr (Kind == SkyKind::palette) {
    const vec3 turns = sky.frequency * (circle_point(direction.x * (1.5F / pi)).y + 2 * direction.y) + sky.phase;
    const vec3 color =
        sky.base + sky.scale * vec3(circle_point(turns.x).x, circle_point(turns.y).x, circle_point(turns.z).x);
    return {{max(color.x, 0), max(color.y, 0), max(color.z, 0)}, 0};
  } else {
    const vec2 place = sky_place(sky, direction);
    const auto row = static_cast<int>(min(place.y, 1 - 2 * epsilon) * static_cast<float>(sky.rows));
    const int cell =
        row * (sky.columns + 1) + static_cast<int>(min(place.x, 1 - 2 * epsilon) * static_cast<float>(sky.columns));
    return {sky_texel(sky, place), sky_density(sky, sky.row_sums[row + 1] - sky.row_sums[row],
                                               sky.column_sums[cell + 1] - sky.column_sums[cell],
                                               std::sqrt(square(direction.x) + square(direction.z)))};
  }
}

CUTRACE_FN SkyLight sky_light(const Sky& sky, const vec3& direction) {
  if (sky.kind == SkyKind::gradient) return sky_light<SkyKind::gradient>(sky, direction);
  if (sky.kind == SkyKind::palette) return sky_light<SkyKind::palette>(sky, direction);
  return sky_light<SkyKind::image>(sky, direction);
}

/// Where a number falls among running sums.
struct SumsPlace {
  int index;
  float within;
  float step;
};

template <int Bits>
CUTRACE_FN SumsPlace search_sums(const Span<float>& sums, int first, int count, float u) {
  int index = 0;
  float low = 0;
  float high = 1;
  CUTRACE_UNROLL
  for (int bit = Bits - 1; bit >= 0; --bit) {
    const int probe = index + (1 << bit);
    const float sum = probe < count ? sums[first + probe] : 1;
    index = sum <= u ? probe : index;
    low = sum <= u ? sum : low;
    high = sum <= u ? high : sum;
  }
  return {index, (u - low) / (high - low), high - low};
}

CUTRACE_FN LightSample sample_sky(const Sky& sky, const vec2& u) {
  const SumsPlace row = search_sums<sky_row_bits>(sky.row_sums, 0, sky.rows, u.y);
  const SumsPlace column =
      search_sums<sky_column_bits>(sky.column_sums, row.index * (sky.columns + 1), sky.columns, u.x);
  const vec2 place((static_cast<float>(column.index) + column.within) / static_cast<float>(sky.columns),
                   (static_cast<float>(row.index) + row.within) / static_cast<float>(sky.rows));
  const vec2 around = circle_point(place.x - 0.5F - sky.turn);
  const vec2 down = circle_point(0.5F * place.y);
  const float pdf = sky_density(sky, row.step, column.step, down.y);
  return {{around.y * down.y, down.x, -around.x * down.y}, far_away, sky_texel(sky, place) * (1 / pdf), pdf};
}

}  // namespace cutrace::device
