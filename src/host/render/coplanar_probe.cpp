#include "host/render/coplanar_probe.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <atomic>

#include "device/accel/intersect.h"
#include "device/material/surface.h"
#include "device/path/camera.h"

namespace cutrace {
namespace device {
namespace {

constexpr std::uint64_t min_paths = 1 << 12;
constexpr std::uint64_t max_paths = 1 << 17;
constexpr int probe_bounces = 4;
/// Fewer paths than this may just have met the seam between two surfaces.
constexpr int min_changed_paths = 4;
/// What only scattered light meets counts if one in so many paths does, since less cannot be seen in the picture.
constexpr std::uint32_t paths_per_indirect_change = 1000;

/// Where a path first meets a surface that has changed.
enum class PathChange : std::uint8_t { none, in_view, indirect };

Hit closest_hit(const SceneView& scene, const Ray& ray) {
  std::array<Siblings, CUTRACE_SHARED_STACK> stack;
  return intersect_closest<feature::all>(scene, ray, {stack.data(), 1});
}

const Material& material_at(const SceneView& scene, const Hit& hit) {
  return scene.materials[material_of<feature::all>(scene, hit)];
}

Surface surface_at(const SceneView& scene, const Ray& ray, const Hit& hit) {
  return find_surface(HitGeometry<feature::all>{scene, ray, hit}, material_at(scene, hit));
}

/// Whether two hits of a ray are on parallel surfaces that do not look alike.
bool look_different(const SceneView& scene, const Ray& ray, const Hit& a, const Hit& b) {
  if (!b.found() || (a.primitive == b.primitive && a.instance == b.instance)) return false;
  const Surface first = surface_at(scene, ray, a);
  const Surface second = surface_at(scene, ray, b);
  if (dot(first.normal, second.normal) < 0.9999F) return false;
  const Material& material = material_at(scene, a);
  const bool sides_differ = (material.traits & trait::refracts) != 0 ||
                            (material.traits & (trait::emits | trait::emits_from_back)) == trait::emits;
  return !std::ranges::equal(std::as_bytes(std::span(&material, 1)),
                             std::as_bytes(std::span(&material_at(scene, b), 1))) ||
         distance(first.color, second.color) > 0.02F || (sides_differ && first.front != second.front);
}

/// The scene with its ranks taken away.
class UnrankedScene {
 public:
  explicit UnrankedScene(const SceneView& scene)
      : materials_(scene.materials.data, scene.materials.data + scene.materials.size),
        areas_(scene.surface_areas.size),
        by_order_(scene) {
    for (Material& material : materials_)
      material.traits = (material.traits & ~trait::refracts) | trait::emits_from_back;
    quads_.reserve(scene.ranked_quads.size);
    for (std::uint32_t i = 0; i < scene.ranked_quads.size; ++i) quads_.push_back({scene.quads[i], i});
    std::ranges::sort(quads_, {}, [&](const RankedQuad& quad) {
      return std::pair((materials_[scene.primitive_materials[quad.primitive]].traits & trait::emits) == 0,
                       quad.primitive);
    });
    by_order_.materials.data = materials_.data();
    by_order_.surface_areas.data = areas_.data();
    by_order_.ranked_quads.data = quads_.data();
    by_distance_ = by_order_;
    by_distance_.plane_error = -far_away;
  }

  /// The hit that won in 0.1.0, given the one that wins now.
  [[nodiscard]] Hit earlier_winner(const Ray& ray, const Hit& winner) const {
    const Hit nearest = closest_hit(by_distance_, ray);
    const Hit first = closest_hit(by_order_, ray);
    if (first.distance <= nearest.distance) return first;
    return winner.distance <= nearest.distance ? winner : nearest;
  }

 private:
  std::vector<Material> materials_;
  std::vector<float> areas_;
  std::vector<RankedQuad> quads_;
  SceneView by_order_;     // Ties go to a lamp, and else to the lowest primitive.
  SceneView by_distance_;  // No hits tie.
};

/// Follows a path that mostly goes straight through glass, and is else scattered diffusely.
PathChange path_change(const SceneView& scene, const UnrankedScene& unranked, Ray ray, const Sampler& sampler,
                       int bounces) {
  PathChange place = PathChange::in_view;
  for (int bounce = 0; bounce <= bounces; ++bounce) {
    const Hit hit = closest_hit(scene, ray);
    if (!hit.found()) break;
    if (look_different(scene, ray, hit, unranked.earlier_winner(ray, hit))) return place;
    const vec2 random = sampler.get_2d(Dimension::scatter, bounce);
    if ((material_at(scene, hit).traits & trait::refracts) != 0 && random.x < 0.75F) {
      const SurfacePoint point = eval_surface_point(HitGeometry<feature::all>{scene, ray, hit});
      ray.origin = make_surface(point, -ray.direction, vec3(1)).origin;
    } else {
      const Surface surface = surface_at(scene, ray, hit);
      ray = {surface.origin, make_frame(surface.normal).to_world(sample_cosine(random)), ray.time};
      place = PathChange::indirect;
    }
  }
  return PathChange::none;
}

}  // namespace
}  // namespace device

bool ranking_shows(const ResumedRender& render) {
  using namespace device;  // NOLINT(google-build-using-namespace)
  // Single rays need the GPU's layout, which the render's own buffer may not have.
  Baker baker(render.scene, {Accel::wide, BvhLayout::compressed});
  const SceneView scene = baker.pose(render.time).view();
  const UnrankedScene unranked(scene);
  const FilmLayout& layout = render.settings.layout;
  const Region& region = layout.region;
  const int bounces = std::min(render.settings.max_bounces, probe_bounces);
  const auto paths =
      static_cast<std::uint32_t>(std::clamp(std::uint64_t{4} * region.width * region.height, min_paths, max_paths));
  const int min_indirect = std::max(min_changed_paths, static_cast<int>(paths / paths_per_indirect_change));
  std::atomic<int> in_view = 0;
  std::atomic<int> indirect = 0;
  const auto shows = [&] { return in_view >= min_changed_paths || indirect >= min_indirect; };
  tbb::parallel_for(std::uint32_t{0}, paths, [&](std::uint32_t path) {
    if (shows()) return;
    const Sampler sampler = make_sampler(0, path);
    const vec2 position =
        vec2(region.x, region.y) + sampler.get_2d(Dimension::pixel) * vec2(region.width, region.height);
    const Ray ray = camera_ray(render.cameras[path % render.cameras.size()], layout, position, vec2(0),
                               sampler.get_2d(Dimension::time).x);
    const PathChange change = path_change(scene, unranked, ray, sampler, bounces);
    if (change != PathChange::none) ++(change == PathChange::in_view ? in_view : indirect);
  });
  return shows();
}

}  // namespace cutrace
