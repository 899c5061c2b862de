#include "host/bake/portals.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <span>

#include "device/light/sky.h"
#include "device/material/surface.h"
#include "device/path/camera.h"
#include "host/accel/aabb.h"
#include "host/bake/probe.h"

namespace cutrace {
namespace {

constexpr std::uint32_t glance_paths = 128;
constexpr std::uint32_t survey_paths = 3072;
constexpr int survey_bounces = 8;
constexpr float most_openness = 0.2F;
constexpr std::size_t max_portals = 6;
constexpr std::size_t least_exits = 12;  // for one window

/// A ray from a surface, and whether it reached the sky.
struct Stray {
  device::Ray ray;
  bool traced = false;
  bool escaped = false;
};

/// Paths from the cameras, to which every surface is white and diffuse.
std::vector<Stray> wander(const SceneView& scene, BvhLayout format, std::uint32_t paths, int bounces) {
  using namespace device;  // NOLINT(google-build-using-namespace)
  std::vector<Stray> strays(std::size_t{paths} * bounces);
  tbb::parallel_for(tbb::blocked_range<std::uint32_t>(0, paths, glance_paths), [&](const auto& range) {
    for (std::uint32_t path = range.begin(); path < range.end(); ++path) {
      const Sampler sampler = make_sampler(0, path);
      const auto view = static_cast<int>(path % (scene.cameras.size / scene.camera_poses));
      Ray ray = camera_ray(first_camera(scene, view), {1, 1}, sampler.get_2d(Dimension::pixel), vec2(0), 0);
      Hit hit = probe(scene, format, ray);
      for (int bounce = 0; bounce < bounces && hit.found(); ++bounce) {
        const Surface surface = make_surface(eval_surface_point<feature::all>(scene, ray, hit), ray.direction, vec3(1));
        ray = {surface.origin,
               make_frame(surface.normal).to_world(sample_cosine(sampler.get_2d(Dimension::scatter, bounce))), 0};
        hit = probe(scene, format, ray);
        strays[path * bounces + bounce] = {ray, true, !hit.found()};
      }
    }
  });
  std::erase_if(strays, [](const Stray& stray) { return !stray.traced; });
  return strays;
}

float openness_of(const std::vector<Stray>& strays) {
  return static_cast<float>(std::ranges::count_if(strays, &Stray::escaped)) / static_cast<float>(strays.size());
}

/// Holds nearly all of the rays' origins: a few are out of doors.
Aabb room_around(const std::vector<Stray>& strays) {
  Aabb room;
  std::vector<float> places(strays.size());
  const std::size_t outliers = places.size() / 50;
  for (int axis = 0; axis < 3; ++axis) {
    std::ranges::transform(strays, places.begin(), [axis](const Stray& stray) { return stray.ray.origin[axis]; });
    std::ranges::nth_element(places, places.begin() + outliers);
    room.low[axis] = places[outliers];
    std::ranges::nth_element(places, places.end() - 1 - outliers);
    room.high[axis] = *(places.end() - 1 - outliers);
  }
  // The windows belong at the outer ends of their reveals.
  const Aabb near = room.grown((room.high - room.low) * 0.1F);
  for (const Stray& stray : strays) {
    if (near.holds(stray.ray.origin)) room.add(stray.ray.origin);
  }
  return room.grown((room.high - room.low) * 1e-3F);
}

struct Exit {
  glm::vec3 point;
  float radiance;
};

/// Exits on one side of the room, within a cell of that side that no other opening shares.
struct Opening {
  int side;
  Aabb cell;
  std::span<Exit> exits;

  [[nodiscard]] Aabb box() const {
    Aabb tight;
    for (const Exit& exit : exits) tight.add(exit.point);
    return tight.grown((tight.high - tight.low) * (2.0F / static_cast<float>(exits.size()))).within(cell);
  }
};

struct Parting {
  float saved_area = 0;
  int axis = 0;
  std::size_t index = 0;
};

void sort_exits(std::span<Exit> exits, int axis) {
  std::ranges::sort(exits, {}, [axis](const Exit& exit) { return exit.point[axis]; });
}

/// The cut that leaves out the most wall.
Parting best_parting(const Opening& opening) {
  Parting best;
  const std::span<Exit> exits = opening.exits;
  for (const int axis : {(opening.side + 1) % 3, (opening.side + 2) % 3}) {
    sort_exits(exits, axis);
    std::vector<float> later(exits.size());
    Aabb box;
    for (std::size_t i = exits.size(); i-- > 0;) {
      box.add(exits[i].point);
      later[i] = box.half_area();
    }
    box = {};
    for (std::size_t i = 1; i < exits.size(); ++i) {
      box.add(exits[i - 1].point);
      const float saved = later[0] - later[i] - box.half_area();
      if (saved > std::max(best.saved_area, 0.15F * later[0])) best = {saved, axis, i};
    }
  }
  return best;
}

/// Splits openings while that saves area, and drops those that too few rays found.
void part_openings(std::vector<Opening>& openings, std::size_t least) {
  while (true) {
    std::erase_if(openings, [least](const Opening& opening) { return opening.exits.size() < least; });
    std::vector<Parting> partings;
    std::ranges::transform(openings, std::back_inserter(partings), best_parting);
    const auto best = std::ranges::max_element(partings, {}, &Parting::saved_area);
    if (openings.size() >= max_portals || best == partings.end() || best->index == 0) return;
    Opening& first = openings[best - partings.begin()];
    sort_exits(first.exits, best->axis);
    Opening second{first.side, first.cell, first.exits.subspan(best->index)};
    first.exits = first.exits.first(best->index);
    first.cell.high[best->axis] = second.cell.low[best->axis] =
        (first.exits.back().point[best->axis] + second.exits.front().point[best->axis]) / 2;
    openings.push_back(second);
  }
}

Portal portal_in(const Opening& opening) {
  const Aabb box = opening.box();
  const int first = (opening.side + 1) % 3;
  const int second = (opening.side + 2) % 3;
  Portal portal{from_lanes(box.low), glm::vec3(0), glm::vec3(0), 0};
  portal.u[first] = box.high[first] - box.low[first];
  portal.v[second] = box.high[second] - box.low[second];
  if (opening.side >= 3) std::swap(portal.u, portal.v);
  for (const Exit& exit : opening.exits) portal.radiance += exit.radiance / static_cast<float>(opening.exits.size());
  return portal;
}

std::vector<Portal> portals_of(const SceneView& scene, const std::vector<Stray>& strays) {
  const Aabb room = room_around(strays);
  std::array<std::vector<Exit>, 6> sides;  // the three low ones first
  for (const auto& [ray, traced, escaped] : strays) {
    if (!escaped || !room.holds(ray.origin)) continue;
    const glm::vec3 walls =
        glm::mix(from_lanes(room.high), from_lanes(room.low), glm::lessThan(ray.direction, glm::vec3(0)));
    const glm::vec3 distances = glm::abs(walls - ray.origin) / glm::max(glm::abs(ray.direction), 1e-20F);
    const int axis = distances.x < std::min(distances.y, distances.z) ? 0 : (distances.y < distances.z ? 1 : 2);
    Exit exit{ray.origin + ray.direction * distances[axis],
              device::mean(device::eval_sky(scene.lighting.sky, ray.direction).radiance)};
    exit.point[axis] = walls[axis];
    sides[axis + (ray.direction[axis] < 0 ? 0 : 3)].push_back(exit);
  }
  std::vector<Opening> openings;
  std::size_t exits = 0;
  for (int side = 0; side < 6; ++side) {
    openings.push_back({side, room, sides[side]});
    exits += sides[side].size();
  }
  part_openings(openings, std::max(least_exits, exits / 50));
  std::vector<Portal> portals;
  std::ranges::transform(openings, std::back_inserter(portals), portal_in);
  return portals;
}

}  // namespace

Enclosure find_enclosure(const SceneView& scene, BvhLayout format) {
  const device::Sky& sky = scene.lighting.sky;
  const bool dark = sky.base == glm::vec3(0) && sky.scale == glm::vec3(0);
  if (dark || scene.accel.type != Accel::wide || scene.cameras.size == 0) return {};
  const std::vector<Stray> glance = wander(scene, format, glance_paths, 1);
  Enclosure enclosure{.rays = glance_paths + glance.size()};
  if (glance.size() < glance_paths / 2 || openness_of(glance) > most_openness) return enclosure;
  const std::vector<Stray> strays = wander(scene, format, survey_paths, survey_bounces);
  enclosure.rays += survey_paths + strays.size();
  enclosure.openness = openness_of(strays);
  if (enclosure.openness <= most_openness) enclosure.portals = portals_of(scene, strays);
  return enclosure;
}

}  // namespace cutrace
