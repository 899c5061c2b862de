// Times each encoder on a rendered picture, with the noise of 16 samples: from radiance to the bytes of a file.
#include <benchmark/benchmark.h>
#include <tbb/global_control.h>

#include <map>

#include "cutrace/load.h"
#include "cutrace/render.h"
#include "host/image/encoders.h"

namespace cutrace {
namespace {

/// The showroom at 1920x1080, repeated `copies` times each way.
const Picture& showroom_picture(int copies) {
  static std::map<int, Picture> pictures;
  if (pictures.empty()) {
    Scene scene = load_scene(CUTRACE_SOURCE_DIR "/scenes/showroom.json");
    scene.film.spp = 16;
    pictures[1] = Renderer().render(scene);
  }
  const Image& one = pictures[1].color;
  Image& image = pictures[copies].color;
  if (image.pixels.empty()) {
    image = {one.width * copies, one.height * copies, {}};
    for (int row = 0; row < image.height * copies; ++row) {
      const auto first = one.pixels.begin() + row / copies % one.height * one.width;
      image.pixels.insert(image.pixels.end(), first, first + one.width);
    }
  }
  return pictures[copies];
}

using Encoder = std::string (*)(const Picture&);

/// The arguments are the height and the threads.
void encode(benchmark::State& state, Encoder encoder) {
  const Picture& picture = showroom_picture(static_cast<int>(state.range(0) / 1080));
  const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, state.range(1));
  for ([[maybe_unused]] auto iteration : state)
    state.counters["MB"] = static_cast<double>(encoder(picture).size()) / 1e6;
  state.counters["frames"] = {static_cast<double>(state.iterations()), benchmark::Counter::kIsRate};
}

void sizes(benchmark::internal::Benchmark* run) {
  run->ArgNames({"height", "threads"})->Args({1080, 1})->Args({4320, 2})->UseRealTime()->Unit(benchmark::kMillisecond);
}

BENCHMARK_CAPTURE(encode, png, [](const Picture& p) { return encode_png(p, {}); })->Apply(sizes);
BENCHMARK_CAPTURE(encode, jpg, [](const Picture& p) { return encode_jpg(p, {}); })->Apply(sizes);
BENCHMARK_CAPTURE(encode, hdr, [](const Picture& p) { return encode_hdr(p.color); })->Apply(sizes);
BENCHMARK_CAPTURE(encode, exr, [](const Picture& p) {
  return encode_exr(p.color, false, {}, {}, false);
})->Apply(sizes);
BENCHMARK_CAPTURE(encode, half, [](const Picture& p) {
  return encode_exr(p.color, false, {}, {}, true);
})->Apply(sizes);

}  // namespace
}  // namespace cutrace
