#include "pictures/truth.h"

namespace cutrace::pictures {
namespace {

template <class PixelSum>
Picture each_pixel(const FilmSettings& film, PixelSum pixel_sum) {
  Picture picture{film.width, film.height};
  for (int y = 0; y < film.height; ++y) {
    for (int x = 0; x < film.width; ++x) picture.pixels.push_back(pixel_sum(x, y));
  }
  return picture;
}

}  // namespace

Estimate by_reference(const Scene& scene, const reference::Shot& shot, double resolution, const Weights& weights) {
  const reference::Renderer renderer(scene, shot);
  reference::Random random(1);
  const auto source = [&](int /*replicate*/, SampleRange samples) {
    return each_pixel(scene.film, [&](int x, int y) {
      glm::dvec4 sum(0);
      for (std::uint32_t i = 0; i < samples.count; ++i) sum += renderer.sample(x, y, random);
      return sum;
    });
  };
  return measure(source, resolution, weights);
}

Estimate by_quadrature(const FilmSettings& film, const Formula& formula, double resolution) {
  const glm::dvec4 step = glm::sqrt(glm::dvec4(2, 3, 5, 7));
  const auto source = [&](int replicate, SampleRange samples) {
    reference::Random random(replicate);
    return each_pixel(film, [&](int x, int y) {
      const glm::dvec4 shift{random.in_square(), random.in_square()};
      glm::dvec4 sum(0);
      for (std::uint32_t i = samples.first; i < samples.first + samples.count; ++i) {
        const glm::dvec4 point = glm::fract(shift + static_cast<double>(i) * step);
        const glm::dvec2 place(2 * (x + point.x) / film.width - 1, 1 - 2 * (y + point.y) / film.height);
        sum += glm::dvec4(formula(place, {point.z, point.w}), 1);
      }
      return sum;
    });
  };
  return measure(source, resolution);
}

}  // namespace cutrace::pictures
