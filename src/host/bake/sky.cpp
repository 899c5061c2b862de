#include "host/bake/sky.h"

#include <tbb/parallel_for.h>

#include <glm/gtc/constants.hpp>
#include <numeric>

#include "cutrace/lighting.h"
#include "device/arithmetic.h"
#include "host/scene/validate.h"
#include "host/system/overloaded.h"

namespace cutrace {
namespace {

/// The widest sampling grid. Its cells must be smaller than a sun; without a sun, one that fits the cache is faster.
int max_columns(const Image& image) {
  float peak = 0;
  double sum = 0;
  for (const glm::vec4& pixel : image.pixels) {
    peak = std::max(peak, pixel.r + pixel.g + pixel.b);
    sum += pixel.r + pixel.g + pixel.b;
  }
  return peak > 32 * sum / image.pixels.size() ? 1024 : 128;
}

/// The weights that the bilinear filter gives `size` texels in each of `cells` equal intervals.
struct CellFilter {
  std::vector<std::vector<std::pair<int, float>>> taps;  ///< For each cell, its texels and their weights.

  CellFilter(int size, int cells, bool wraps) : taps(cells) {
    const auto tent_integral = [](double x) { return x = std::clamp(x, -1.0, 1.0), x - x * std::abs(x) / 2; };
    const double width = static_cast<double>(size) / cells;
    for (int cell = 0; cell < cells; ++cell) {
      const double start = cell * width - 0.5;
      for (int texel = static_cast<int>(std::floor(start)); texel < start + width + 1; ++texel) {
        const double weight = (tent_integral(start + width - texel) - tent_integral(start - texel)) / width;
        taps[cell].emplace_back(wraps ? (texel + size) % size : std::clamp(texel, 0, size - 1), weight);
      }
    }
  }
};

/// Turns the weights from the second entry on into a CDF that ends at exactly 1, with its guide. Returns their total.
double make_cdf(std::span<float> cdf, std::uint16_t* guide) {
  const double total = std::accumulate(cdf.begin(), cdf.end(), 0.0);
  double sum = 0;
  for (std::size_t i = 1; i < cdf.size(); ++i) {
    sum += cdf[i];
    cdf[i] = static_cast<float>(total > 0 ? sum / total : static_cast<double>(i) / (cdf.size() - 1));
  }
  const auto cells = static_cast<int>(cdf.size()) - 1;
  for (int i = 0, cell = 0; i <= cells; ++i) {
    while (cell + 1 < cells && cdf[cell + 1] * static_cast<float>(cells) < static_cast<float>(i)) ++cell;
    guide[i] = static_cast<std::uint16_t>(cell);
  }
  return total;
}

}  // namespace

SkyPower bake_sky_image(const Image& image, SceneBuffer& buffer, device::Sky& sky) {
  const int columns = max_columns(image);
  sky.width = image.width;
  sky.height = image.height;
  sky.columns = std::clamp(image.width, 16, columns);
  sky.rows = std::clamp(image.height, 16, columns / 2);
  sky.texels = buffer.append<glm::vec3>(image.pixels.size());
  sky.marginal_cdf = buffer.append<float>(sky.rows + 1);
  sky.conditional_cdf = buffer.append<float>(sky.rows * (sky.columns + 1));
  sky.marginal_guide = buffer.append<std::uint16_t>(sky.marginal_cdf.size);
  sky.conditional_guide = buffer.append<std::uint16_t>(sky.conditional_cdf.size);
  const auto row_of = [&](int row) {
    return buffer[sky.conditional_cdf].subspan(row * (sky.columns + 1), sky.columns + 1);
  };
  const auto row_fraction = [&](int row) {  // the fraction of all directions that a row covers
    return (std::cos(glm::pi<double>() * row / sky.rows) - std::cos(glm::pi<double>() * (row + 1) / sky.rows)) / 2;
  };
  tbb::parallel_for(std::size_t{0}, static_cast<std::size_t>(image.height), [&](std::size_t row) {
    std::copy_n(&image.pixels[row * image.width], image.width, &buffer[sky.texels][row * image.width]);
  });

  const CellFilter across(image.width, sky.columns, true);
  const CellFilter down(image.height, sky.rows, false);
  std::vector<double> row_means(sky.rows);
  std::vector<double> row_squares(sky.rows);
  tbb::parallel_for(0, sky.rows, [&](int row) {
    std::vector<float> line(image.width);
    for (const auto& [texel, weight] : down.taps[row]) {
      const glm::vec4* pixels = &image.pixels[static_cast<std::size_t>(texel) * image.width];
      for (int x = 0; x < image.width; ++x) line[x] += weight * std::max(device::mean(pixels[x]), 0.0F);
    }
    const std::span<float> cells = row_of(row).subspan(1);
    for (int column = 0; column < sky.columns; ++column) {
      for (const auto& [texel, weight] : across.taps[column]) cells[column] += weight * line[texel];
    }
    row_means[row] = std::accumulate(cells.begin(), cells.end(), 0.0) / sky.columns * row_fraction(row);
    row_squares[row] =
        std::inner_product(cells.begin(), cells.end(), cells.begin(), 0.0) / sky.columns * row_fraction(row);
  });

  // BSDFs find the dim parts well enough, so samples go to what stands out. Karlik et al. 2019, "MIS compensation".
  const auto common = static_cast<float>(std::accumulate(row_means.begin(), row_means.end(), 0.0));
  tbb::parallel_for(0, sky.rows, [&](int row) {
    for (float& cell : row_of(row)) cell = std::max(cell - common, 0.1F * cell);
    buffer[sky.marginal_cdf][row + 1] =
        static_cast<float>(make_cdf(row_of(row), &buffer[sky.conditional_guide][row * (sky.columns + 1)]) /
                           sky.columns * row_fraction(row));
  });
  SkyPower power{static_cast<float>(make_cdf(buffer[sky.marginal_cdf], buffer[sky.marginal_guide].data())),
                 static_cast<float>(std::accumulate(row_squares.begin(), row_squares.end(), 0.0) / common / common)};
  for (int row = 0; row < sky.rows; ++row) {
    const float row_step = buffer[sky.marginal_cdf][row + 1] - buffer[sky.marginal_cdf][row];
    const auto sun_step =
        static_cast<float>(device::sun_pdf_threshold * 4 * glm::pi<double>() * row_fraction(row) / sky.columns);
    const std::span<const float> cdf = row_of(row);
    for (int column = 0; column < sky.columns && row_step > sun_step; ++column) {
      const float step = row_step * (cdf[column + 1] - cdf[column]);
      if (step > sun_step) power.sun_fraction += step;
    }
  }
  return power;
}

void pose_sky(const Environment& environment, double time, device::Sky& sky) {
  std::visit(Overloaded{[&](const ConstantSky& constant) { sky.base = constant.color.at(time); },
                        [&](const GradientSky& gradient) {
                          sky.base = (gradient.top.at(time) + gradient.bottom.at(time)) / 2.0;
                          sky.scale = (gradient.top.at(time) - gradient.bottom.at(time)) / 2.0;
                        },
                        [&](const PaletteSky& palette) {
                          sky.kind = device::SkyKind::palette;
                          sky.base = palette.brightness.at(time);
                          sky.scale = palette.contrast.at(time);
                          sky.frequency = palette.frequency.at(time);
                          sky.phase = glm::fract(palette.frequency.at(time) * palette.shift.at(time) +
                                                 palette.offsets.at(time));
                        },
                        [&](const ImageSky& image) {
                          sky.kind = device::SkyKind::image;
                          sky.scale = image.scale.at(time);
                          sky.turn = static_cast<float>(glm::fract(image.rotate.at(time) / 360));
                        }},
             environment);
}

PreparedSky::PreparedSky(const Environment& environment, double seconds) {
  validate(environment);
  const auto baked = std::make_shared<BakedSky>();
  if (const auto* sky = std::get_if<ImageSky>(&environment))
    baked->power = bake_sky_image(sky->image, baked->buffer, baked->offsets);
  pose_sky(environment, seconds, baked->offsets);
  baked_ = baked;
}

std::size_t PreparedSky::bytes() const { return baked_->buffer.size(); }

}  // namespace cutrace
