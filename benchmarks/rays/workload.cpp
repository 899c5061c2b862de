#include "rays/workload.h"

#include "cutrace/load.h"
#include "device/path/integrator.h"

namespace cutrace {

CpuScene::CpuScene(const Scene& scene, const BakeOptions& options) : baker_(scene, options) {
  view_ = baker_.pose(0).view();
  cameras_ = bake_scene_camera(scene, 0, baker_.pose(0).header().origin);
  view_.cameras.data = cameras_.records.data();
  view_.cameras.size = view_.camera_poses = cameras_.poses;
}

void CpuScene::intersect(const RaySet& set, std::vector<device::Hit>& hits) const {
  hits = set.limits;
  renderer_.intersect(view_, set.rays.data(), hits.data(), hits.size(), set.any_hit, workspace_.data());
}

Workload make_workload(const std::string& file) {
  using namespace device;
  Workload work{std::filesystem::path(file).stem(), file.ends_with(".json") ? load_scene(file) : load_models({file})};
  const CpuScene baked(work.scene, {});
  const SceneView& scene = baked.view();
  const int height = 128;
  const int width = height * work.scene.film.width / work.scene.film.height;
  const TraceSettings settings{.layout = {width, height, {0, 0, width, height}}};

  std::vector<PathState> paths;
  for (uint32_t i = 0; i < settings.layout.tiles() * tile_pixels; ++i) {
    const Pixel pixel = pixel_of(settings.layout, i / tile_pixels, static_cast<int>(i % tile_pixels));
    for (uint32_t sample = 0; sample < sample_block; ++sample) {
      const Sampler sampler = make_sampler(pixel_key(scene, settings, pixel), sample);
      paths.push_back({sample_camera<0>(scene, settings, 0, vec2(pixel.x, pixel.y), sampler), sampler});
    }
  }
  RaySet shadows{.any_hit = true};
  for (int bounces = 0; bounces <= 2; ++bounces) {
    RaySet set;
    for (const PathState& path : paths) set.rays.push_back(path.ray);
    set.limits.assign(paths.size(), no_hit(far_away));
    if (bounces != 1) work.sets[bounces == 0 ? "camera" : "bounce"] = set;
    std::vector<Hit> hits;
    baked.intersect(set, hits);
    std::vector<PathState> next;
    for (std::size_t i = 0; i < paths.size(); ++i) {
      if (!hits[i].found()) continue;
      PathState path = paths[i];
      path.bounces = bounces;
      const Surface surface = make_surface(eval_surface_point(HitGeometry<feature::all>{scene, path.ray, hits[i]}),
                                           path.ray.direction, vec3(1));
      const Receiver receiver{surface.origin, surface.normal};
      path.ray = {surface.origin, make_frame(surface.normal).to_world(sample_cosine(path.get_2d(Dimension::scatter))),
                  0};
      next.push_back(path);
      if (bounces != 1 || scene.lighting.lights.size == 0) continue;
      const LightSample light = sample_direct_light<feature::all>(scene, scene.lighting, path, receiver).sample;
      if (!(light.t_max > 0 && dot(light.direction, surface.normal) > 0)) continue;
      shadows.rays.push_back({surface.origin, light.direction, 0});
      shadows.limits.push_back(no_hit(light.t_max));
    }
    paths = std::move(next);
  }
  if (!shadows.rays.empty()) work.sets["shadow"] = shadows;
  return work;
}

}  // namespace cutrace
