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

/// The four texels around a place in the sky's image.
struct SkyFootprint {
  int above;
  int below;
  int to_right;
  float across;
  float down;
};

CUTRACE_FN SkyFootprint sky_footprint(const Sky& sky, const vec2& place) {
  const float x = place.x * static_cast<float>(sky.width) + 0.5F;
  const float y = saturate(place.y) * static_cast<float>(sky.height) + 0.5F;
  const int column = static_cast<int>(x);
  const int row = static_cast<int>(y);
  const int left = column > 0 ? column - 1 : sky.width - 1;
  return {(row > 0 ? row - 1 : 0) * sky.width + left, (row < sky.height ? row : row - 1) * sky.width + left,
          (column < sky.width ? column : 0) - left, x - static_cast<float>(column), y - static_cast<float>(row)};
}

CUTRACE_FN vec3 sky_filter(const Sky& sky, const SkyFootprint& at) {
  const vec3* above = sky.texels.data + at.above;
  const vec3* below = sky.texels.data + at.below;
  return sky.scale *
         blend(blend(above[0], above[at.to_right], at.across), blend(below[0], below[at.to_right], at.across), at.down);
}

/// The density of directions where the running sums rise by these steps.
CUTRACE_FN float sky_density(const Sky& sky, float row_step, float column_step, float sine) {
  return row_step * column_step * static_cast<float>(sky.rows * sky.columns) / (2 * pi * pi * max(sine, 1e-6F));
}

/// The density with which sample_sky gives a direction.
CUTRACE_FN float sky_pdf(const Sky& sky, const vec2& place, const vec3& direction) {
  const auto row = static_cast<int>(min(max(place.y, 0), 1 - 2 * epsilon) * static_cast<float>(sky.rows));
  const int cell =
      row * (sky.columns + 1) + static_cast<int>(min(place.x, 1 - 2 * epsilon) * static_cast<float>(sky.columns));
  return sky_density(sky, sky.row_sums[row + 1] - sky.row_sums[row], sky.column_sums[cell + 1] - sky.column_sums[cell],
                     std::sqrt(square(direction.x) + square(direction.z)));
}

CUTRACE_FN vec3 gradient_radiance(const Sky& sky, const vec3& direction) { return sky.base + sky.scale * direction.y; }

CUTRACE_FN vec3 palette_radiance(const Sky& sky, const vec3& direction) {
  const vec3 turns = sky.frequency * (circle_point(direction.x * (1.5F / pi)).y + 2 * direction.y) + sky.phase;
  const vec3 color =
      sky.base + sky.scale * vec3(circle_point(turns.x).x, circle_point(turns.y).x, circle_point(turns.z).x);
  return {max(color.x, 0), max(color.y, 0), max(color.z, 0)};
}

struct SkyLight {
  vec3 radiance;
  float pdf;  ///< Of sample_sky; zero where the sky is not sampled.
};

CUTRACE_FN SkyLight sky_light(const Sky& sky, const vec3& direction) {
  if (sky.kind == SkyKind::gradient) return {gradient_radiance(sky, direction), 0};
  if (sky.kind == SkyKind::palette) return {palette_radiance(sky, direction), 0};
  const vec2 place = sky_place(sky, direction);
  return {sky_filter(sky, sky_footprint(sky, place)), sky.sampled ? sky_pdf(sky, place, direction) : 0};
}

/// Where a number falls among running sums.
struct SumsPlace {
  int index;
  float within;
  float step;
};

CUTRACE_FN SumsPlace search_sums(const float* sums, const std::uint16_t* guide, int count, float u) {
  const int bucket = static_cast<int>(min(u * static_cast<float>(count), static_cast<float>(count - 1)));
  int low = guide[bucket];
  // Nearly all searches end after this step, which needs no branch.
  low += static_cast<int>(sums[low + 1] <= u);
  if (sums[low + 1] <= u) {
    for (int high = guide[bucket + 1]; low < high;) {
      const int middle = (low + high + 1) / 2;
      if (sums[middle] <= u) {
        low = middle;
      } else {
        high = middle - 1;
      }
    }
  }
  const float step = sums[low + 1] - sums[low];
  return {low, saturate((u - sums[low]) / step), step};
}

struct SkyCell {
  SumsPlace row;
  SumsPlace column;
};

CUTRACE_FN SkyCell pick_sky_cell(const Sky& sky, const vec2& u) {
  const SumsPlace row = search_sums(sky.row_sums.data, sky.row_guide.data, sky.rows, u.y);
  const int first = row.index * (sky.columns + 1);
  return {row, search_sums(sky.column_sums.data + first, sky.column_guide.data + first, sky.columns, u.x)};
}

/// As from a light of radiance 1.
CUTRACE_FN LightSample sample_sky(const Sky& sky, const SkyCell& cell) {
  const auto& [row, column] = cell;
  const vec2 around = circle_point(
      (static_cast<float>(column.index) + column.within) / static_cast<float>(sky.columns) - 0.5F - sky.turn);
  const vec2 down = circle_point(0.5F * (static_cast<float>(row.index) + row.within) / static_cast<float>(sky.rows));
  const float pdf = sky_density(sky, row.step, column.step, down.y);
  return {{around.y * down.y, down.x, -around.x * down.y}, far_away, vec3(pdf > sky.least_density ? 1 / pdf : 0), pdf};
}

/// Gives a sample of the sky, or of a window, the radiance that lies behind it.
CUTRACE_FN LightSample lit_by_sky(const Sky& sky, const LightSample& sample, const SkyLight& behind, bool portal) {
  const float kept = portal && behind.pdf > sky.least_density ? 0 : 1;
  return {sample.direction, far_away, sample.weight * behind.radiance * kept, sample.pdf};
}

}  // namespace cutrace::device
