#include "host/render/tile_culling.h"

#include <gtest/gtest.h>

#include <random>

#include "host/job/dataset/normalise.h"
#include "host/render/devices.h"
#include "host/render/scene_source.h"

namespace cutrace {
namespace {

TEST(CullingBoxes, LeavingOutTilesChangesNoPixel) {
  std::mt19937 random(1);
  std::size_t all_rays = 0;
  std::size_t culled_rays = 0;
  for (const std::string model : {"rocket.glb", "knot.obj", "cube.obj"}) {
    Scene scene{.environment = ConstantSky{glm::dvec3(1)}};
    import_normalised(CUTRACE_SOURCE_DIR "/scenes/models/" + model, {}, scene);
    const CullingBoxes boxes = culling_boxes(scene);
    Baker baker(scene, {});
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
      // One context renders both, so what its film holds of the first must not show through in the second.
      RenderContext context(open_devices("cpu"), film, options);
      const auto render = [&](const CullingBoxes& culling, std::span<const Viewpoint> seen, std::size_t& rays) {
        context.set_scene(std::make_shared<SceneSource>(baker.pose(0), culling));
        context.set_cameras(views_from({seen.begin(), seen.end()}, model, aspect));
        const std::uint64_t before = context.stats().rays;
        context.render();
        rays += context.stats().rays - before;
        const std::size_t pixels = std::size_t{1} * plan.count * film.width * film.height;
        std::vector<glm::vec4> all(pixels + pixels * sizeof(Aovs) / sizeof(glm::vec4));
        context.resolve({all.data(), reinterpret_cast<Aovs*>(&all[pixels])});
        return std::string(reinterpret_cast<const char*>(all.data()), std::span(all).size_bytes());
      };
      const std::string whole = render({}, viewpoints, all_rays);
      std::size_t unused = 0;
      render({}, plan_viewpoints({.count = 3, .distance = Interval{0.6, 0.6}}, model, aspect), unused);
      EXPECT_TRUE(render(boxes, viewpoints, culled_rays) == whole) << model << " " << round;
    }
  }
  EXPECT_LT(culled_rays, all_rays * 7 / 8);
}

}  // namespace
}  // namespace cutrace
