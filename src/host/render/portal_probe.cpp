#include "host/render/portal_probe.h"

#include <algorithm>

#include "device/path/camera.h"
#include "host/accel/aabb.h"
#include "host/system/scoped_timer.h"

namespace cutrace {
namespace {

constexpr std::uint32_t first_look_paths = 128;
constexpr std::uint32_t survey_paths = 3072;
constexpr int survey_bounces = 8;
constexpr float max_openness = 0.2F;
constexpr std::size_t min_exits = 12;  // So many rays must leave through an opening to make it a portal.

/// A ray from a surface, and what it saw of the sky.
struct ProbeRay {
  device::Ray ray;
  bool escaped = false;
  float radiance = 0;
};

/// Light comes through a window with a pane too, so a ray goes on past a few.
void probe_through_panes(Device& device, const SceneView& scene, std::span<const device::Ray> rays,
                         std::span<device::ProbeHit> hits, int max_panes = 8) {
  device.probe(scene, rays, hits);
  std::vector<device::Ray> passed;
  for (std::size_t i = 0; i < rays.size() && max_panes > 0; ++i) {
    if (hits[i].passes != 0) passed.push_back({hits[i].origin, rays[i].direction, 0});
  }
  if (passed.empty()) return;
  std::vector<device::ProbeHit> behind(passed.size());
  probe_through_panes(device, scene, passed, behind, max_panes - 1);
  auto next = behind.begin();
  for (device::ProbeHit& hit : hits) {
    if (hit.passes != 0) hit = *next++;
  }
}

/// Traces paths from the cameras as if every surface were white and diffuse, a bounce at a time. Returns their rays
/// but for the cameras' own.
std::vector<ProbeRay> trace_probes(Device& device, const SceneView& scene, const BakedCameras& cameras,
                                   std::uint32_t count, int bounces) {
  using namespace device;  // NOLINT(google-build-using-namespace)
  std::vector<Ray> rays(count);
  std::vector<Sampler> samplers(count);
  for (std::uint32_t path = 0; path < count; ++path) {
    samplers[path] = make_sampler(0, path);
    const device::Camera& camera = cameras.records[path % cameras.views() * cameras.poses];
    rays[path] = camera_ray(camera, {1, 1}, samplers[path].get_2d(Dimension::pixel), vec2(0), 0);
  }
  std::vector<ProbeRay> probes;
  std::vector<ProbeHit> hits;
  for (int bounce = 0; bounce <= bounces && !rays.empty(); ++bounce) {
    hits.resize(rays.size());
    probe_through_panes(device, scene, rays, hits);
    std::size_t alive = 0;
    for (std::size_t i = 0; i < rays.size(); ++i) {
      const bool escaped = hits[i].normal == vec3(0);
      if (bounce > 0) probes.push_back({rays[i], escaped, hits[i].sky_radiance});
      if (escaped) continue;
      const vec3 direction = sample_cosine(samplers[i].get_2d(Dimension::scatter, bounce));
      rays[alive] = {hits[i].origin, make_frame(hits[i].normal).to_world(direction), 0};
      samplers[alive++] = samplers[i];
    }
    rays.resize(alive);
  }
  return probes;
}

float openness_of(const std::vector<ProbeRay>& probes) {
  return static_cast<float>(std::ranges::count_if(probes, &ProbeRay::escaped)) / static_cast<float>(probes.size());
}

/// Returns a box that holds nearly all of the rays' origins, since a few are out of doors.
Aabb room_around(const std::vector<ProbeRay>& probes) {
  Aabb room;
  std::vector<float> coordinates(probes.size());
  const std::size_t outliers = coordinates.size() / 50;
  for (int axis = 0; axis < 3; ++axis) {
    std::ranges::transform(probes, coordinates.begin(),
                           [axis](const ProbeRay& probe) { return probe.ray.origin[axis]; });
    std::ranges::nth_element(coordinates, coordinates.begin() + outliers);
    room.low[axis] = coordinates[outliers];
    std::ranges::nth_element(coordinates, coordinates.end() - 1 - outliers);
    room.high[axis] = *(coordinates.end() - 1 - outliers);
  }
  // The box grows a little, so that the portals lie at the outer faces of thick walls.
  const Aabb near = room.grown((room.high - room.low) * 0.1F);
  for (const ProbeRay& probe : probes) {
    if (near.holds(probe.ray.origin)) room.add(probe.ray.origin);
  }
  return room.grown((room.high - room.low) * 1e-3F);
}

/// Where a ray that reaches the sky leaves the room's box.
struct Exit {
  glm::vec3 point;
  float radiance;
};

/// Drops the exits that lie far from others, such as those of rays that graze a window's frame. A few of them would
/// stretch a portal over the wall between two windows.
void drop_strays(std::vector<Exit>& exits) {
  constexpr std::size_t neighbour = 3;
  constexpr float max_gap = 2.5F;  // Over the median distance to that neighbour.
  if (exits.size() < min_exits) return;
  const std::size_t stride = 1 + exits.size() / 256;
  std::vector<float> gaps;
  std::vector<float> distances;
  for (const Exit& exit : exits) {
    distances.clear();
    for (std::size_t i = 0; i < exits.size(); i += stride)
      distances.push_back(glm::distance(exit.point, exits[i].point));
    std::ranges::partial_sort(distances, distances.begin() + neighbour + 1);
    gaps.push_back(distances[neighbour]);
  }
  distances = gaps;
  const auto median = distances.begin() + std::ssize(distances) / 2;
  std::ranges::nth_element(distances, median);
  std::size_t kept = 0;
  for (std::size_t i = 0; i < exits.size(); ++i) {
    if (gaps[i] <= max_gap * *median) exits[kept++] = exits[i];
  }
  exits.resize(kept);
}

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

struct OpeningSplit {
  float saved_area = 0;
  int axis = 0;
  std::size_t index = 0;
};

void sort_exits(std::span<Exit> exits, int axis) {
  std::ranges::sort(exits, {}, [axis](const Exit& exit) { return exit.point[axis]; });
}

/// Returns the split that leaves out the most wall.
OpeningSplit best_split(const Opening& opening) {
  OpeningSplit best;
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
      const bool both_stay = std::min(i, exits.size() - i) >= min_exits;
      if (both_stay && saved > std::max(best.saved_area, 0.15F * later[0])) best = {saved, axis, i};
    }
  }
  return best;
}

/// Splits openings while that saves area.
void split_openings(std::vector<Opening>& openings) {
  while (true) {
    std::vector<OpeningSplit> splits;
    std::ranges::transform(openings, std::back_inserter(splits), best_split);
    const auto best = std::ranges::max_element(splits, {}, &OpeningSplit::saved_area);
    if (openings.size() >= max_portals || best == splits.end() || best->index == 0) return;
    Opening& first = openings[best - splits.begin()];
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

std::vector<Portal> portals_of(const std::vector<ProbeRay>& probes) {
  const Aabb room = room_around(probes);
  std::array<std::vector<Exit>, 6> sides;  // The three low sides are first.
  for (const auto& [ray, escaped, radiance] : probes) {
    if (!escaped || !room.holds(ray.origin)) continue;
    const glm::vec3 walls =
        glm::mix(from_lanes(room.high), from_lanes(room.low), glm::lessThan(ray.direction, glm::vec3(0)));
    const glm::vec3 distances = glm::abs(walls - ray.origin) / glm::max(glm::abs(ray.direction), 1e-20F);
    const int axis = distances.x < std::min(distances.y, distances.z) ? 0 : (distances.y < distances.z ? 1 : 2);
    Exit exit{ray.origin + ray.direction * distances[axis], radiance};
    exit.point[axis] = walls[axis];
    sides[axis + (ray.direction[axis] < 0 ? 0 : 3)].push_back(exit);
  }
  std::vector<Opening> openings;
  std::size_t exits = 0;
  for (int side = 0; side < 6; ++side) {
    drop_strays(sides[side]);
    openings.push_back({side, room, sides[side]});
    exits += sides[side].size();
  }
  const std::size_t least = std::max(min_exits, exits / 50);
  std::erase_if(openings, [least](const Opening& opening) { return opening.exits.size() < least; });
  split_openings(openings);
  std::vector<Portal> portals;
  std::ranges::transform(openings, std::back_inserter(portals), portal_in);
  return portals;
}

}  // namespace

Enclosure probe_enclosure(Device& device, const SceneView& scene, const BakedCameras& cameras, std::uint64_t& rays) {
  const ScopedTimer timer("probe for portals");
  const std::vector<ProbeRay> first_look = trace_probes(device, scene, cameras, first_look_paths, 1);
  rays += first_look_paths + first_look.size();
  if (first_look.size() < first_look_paths / 2 || openness_of(first_look) > max_openness) return {};
  const std::vector<ProbeRay> probes = trace_probes(device, scene, cameras, survey_paths, survey_bounces);
  rays += survey_paths + probes.size();
  Enclosure enclosure{openness_of(probes)};
  if (enclosure.openness <= max_openness) enclosure.portals = portals_of(probes);
  return enclosure;
}

}  // namespace cutrace
