#include "pictures/truth.h"

namespace cutrace::pictures {
namespace {

/// Sums `sample(x, y, point)` over each pixel. The points of the four-dimensional unit cube form a lattice, which each
/// pixel of each replicate shifts at random, so that the sums are unbiased and their error is known.
template <class Sample>
Source on_lattice(const FilmSettings& film, std::uint64_t first_seed, Sample sample) {
  return [&film, first_seed, sample](int replicate, SampleRange samples) {
    const glm::dvec4 step = glm::sqrt(glm::dvec4(2, 3, 5, 7));
    reference::Random random(first_seed + replicate);
    Picture picture{film.width, film.height};
    for (int y = 0; y < film.height; ++y) {
      for (int x = 0; x < film.width; ++x) {
        const glm::dvec4 shift{random.in_square(), random.in_square()};
        glm::dvec4& sum = picture.pixels.emplace_back(0);
        for (std::uint32_t i = samples.first; i < samples.first + samples.count; ++i) {
          sum += sample(x, y, glm::fract(shift + static_cast<double>(i) * step));
        }
      }
    }
    return picture;
  };
}

}  // namespace

Estimate by_reference(const Scene& scene, const reference::Shot& shot, double resolution, const Weights& weights) {
  const reference::Renderer renderer(scene, shot);
  // The reference is also held to quadratures, so the two share no seed.
  reference::Random random(1000);
  const auto sample = [&](int x, int y, const glm::dvec4& point) { return renderer.sample(x, y, point, random); };
  return measure(on_lattice(scene.film, 2000, sample), resolution, weights);
}

Estimate by_quadrature(const FilmSettings& film, const Formula& formula, double resolution) {
  const auto sample = [&](int x, int y, const glm::dvec4& point) {
    const glm::dvec2 place(2 * (x + point.x) / film.width - 1, 1 - 2 * (y + point.y) / film.height);
    return glm::dvec4(formula(place, {point.z, point.w}), 1);
  };
  return measure(on_lattice(film, 0, sample), resolution);
}

}  // namespace cutrace::pictures
