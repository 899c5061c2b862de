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
    import_normalised(CUTRACE_SOURCE_DIR "/scenes/models/" + model, {}, {}, true, scene);
    const CullingBoxes boxes = culling_boxes(scene, std::array{0.0});
    Baker baker(scene, {});
    for (int round = 0; round < 6; ++round) {
      const FilmSettings film{.width = static_cast<int>(40 + random() % 50),
                              .height = static_cast<int>(40 + random() % 50),
                              .spp = round == 3 ? 40 : 4,
                              .max_bounces = 1,
                              .filter = round % 2 == 0 ? Filter::box : Filter::gaussian};
      const RenderOptions options{.transparent = true, .aovs = {true, true, true, true}, .noise = round == 3 ? 0.5 : 0};
      const ViewPlan plan{.count = 3, .distance = Interval{0.3, 4}, .fov = {15, 120}, .random_turn = true};
      const double aspect = 1.0 * film.width / film.height;
      std::vector<Viewpoint> viewpoints = plan_viewpoints(plan, std::to_string(random()), aspect, 0, 0);
      const auto between = [&](double least, double most) {
        return std::uniform_real_distribution(least, most)(random);
      };
      for (Viewpoint& view : viewpoints) {
        if (round < 4) break;
        view.shift = {between(-0.4, 0.4), between(-0.4, 0.4)};
        view.pixel_aspect = between(0.5, 2);
        if (round == 5) view.ortho_height = between(1, 4);
      }
      // One context renders both, so what its film holds of the first must not show through in the second.
      RenderContext context(open_devices("cpu"), film, options);
      const auto render = [&](const CullingBoxes& culling, std::span<const Viewpoint> seen, std::size_t& rays) {
        context.set_scene(std::make_shared<SceneSource>(baker.pose(0), culling));
        std::vector<View> views;
        for (int i = 0; const Viewpoint& view : seen) views.insert(views.end(), view_from(view, model, i++, aspect));
        context.set_cameras(views);
        const std::uint64_t before = context.stats().rays;
        context.render();
        rays += context.stats().rays - before;
        const std::size_t pixels = std::size_t{1} * plan.count * film.width * film.height;
        std::string bytes(pixels * (sizeof(glm::vec4) + sizeof(Aovs)), 0);
        auto* color = reinterpret_cast<glm::vec4*>(bytes.data());
        context.resolve({color, reinterpret_cast<Aovs*>(color + pixels)});
        return bytes;
      };
      const std::string whole = render({}, viewpoints, all_rays);
      std::size_t unused = 0;
      render({}, plan_viewpoints({.count = 3, .distance = Interval{0.6, 0.6}}, model, aspect, 0, 0), unused);
      EXPECT_TRUE(render(boxes, viewpoints, culled_rays) == whole) << model << " " << round;
    }
  }
  EXPECT_LT(culled_rays, all_rays * 7 / 8);
}

}  // namespace
}  // namespace cutrace
