#include "host/job/dataset/tile_culling.h"

#include <gtest/gtest.h>

#include <random>

#include "host/job/dataset/normalise.h"
#include "host/render/darkroom.h"
#include "host/render/sampling.h"

namespace cutrace {
namespace {

TEST(CullingBoxes, LeavingOutTilesChangesNoPixel) {
  std::mt19937 random(1);
  std::size_t all_tiles = 0;
  std::size_t traced_tiles = 0;
  for (const std::string model : {"rocket.glb", "knot.obj", "cube.obj"}) {
    Scene scene{.environment = ConstantSky{glm::dvec3(1)}};
    import_normalised(CUTRACE_SOURCE_DIR "/scenes/models/" + model, {}, scene);
    const CullingBoxes boxes = culling_boxes(scene);
    Baker baker(scene, {});
    const std::unique_ptr<Device> device = open_cpu();
    Scheduler scheduler({device.get()});
    for (int round = 0; round < 4; ++round) {
      const FilmSettings film{.width = static_cast<int>(40 + random() % 50),
                              .height = static_cast<int>(40 + random() % 50),
                              .spp = round == 3 ? 40 : 4,
                              .max_bounces = 1,
                              .filter = round % 2 == 0 ? Filter::box : Filter::gaussian};
      const RenderOptions options{.transparent = true, .aovs = {true, true, true, true}, .noise = round == 3 ? 0.5 : 0};
      const ViewPlan plan{.count = 3, .distance = Interval{0.3, 4}, .fov = {15, 120}, .random_turn = true};
      const double aspect = 1.0 * film.width / film.height;
      const std::vector<Viewpoint> viewpoints = plan_viewpoints(plan, std::to_string(random()), aspect);
      std::vector<View> views(viewpoints.size());
      for (int i = 0; i < plan.count; ++i) views[i] = view_from(viewpoints[i], model, i, aspect);
      scheduler.load(baker.pose(0, views));

      const TraceSettings settings = trace_settings(film, options, plan.count);
      const Darkroom darkroom(film, options);
      Negative negative(settings.layout, options);
      const auto render = [&] {
        expose(scheduler, settings, film, options, negative);
        std::string bytes;
        Picture picture;
        for (int i = 0; i < plan.count; ++i) {
          darkroom.print(negative, i, picture);
          const std::size_t pixels = picture.color.pixels.size();
          bytes.append(reinterpret_cast<const char*>(picture.color.pixels.data()), pixels * sizeof(glm::vec4));
          bytes.append(reinterpret_cast<const char*>(picture.aovs.pixels.data()), pixels * sizeof(Aovs));
        }
        return bytes;
      };
      const std::string whole = render();
      all_tiles += negative.order.size();
      // What a film holds of an earlier model must not show through.
      std::ranges::fill(negative.film.sums(), glm::dvec4(1));
      std::ranges::fill(negative.aovs, Aovs{.depth = 1});
      negative.order = visible_tiles(negative.order, boxes, viewpoints, settings);
      traced_tiles += negative.order.size();
      EXPECT_TRUE(render() == whole) << model << " " << round;
    }
  }
  EXPECT_LT(traced_tiles, all_tiles * 3 / 4);
}

}  // namespace
}  // namespace cutrace
