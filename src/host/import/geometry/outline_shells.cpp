#include "host/import/geometry/outline_shells.h"

#include <tbb/parallel_for.h>

#include <cmath>
#include <map>
#include <numeric>

#include "host/import/geometry/placed_mesh.h"
#include "host/import/geometry/vertices.h"
#include "host/import/scene_file/box_tree.h"

namespace cutrace {
namespace {

using Triangles = std::vector<std::uint32_t>;

Corners corners_of(const Mesh& mesh, std::size_t triangle) {
  const glm::uvec3 i = mesh.triangles[triangle];
  return {mesh.positions[i.x], mesh.positions[i.y], mesh.positions[i.z]};
}

/// The triangles of one mesh that have one material, and the connected parts of them that are inside out.
struct Candidate {
  double area = 0;
  Triangles triangles;
  std::vector<Triangles> parts;
};

/// Fills in the candidates' parts. Triangles are connected if they have one material and a corner in one place.
void find_parts(const Mesh& mesh, std::map<std::int32_t, Candidate>& candidates) {
  constexpr std::uint32_t none = ~0U;
  const std::vector<std::uint32_t> welded = welded_vertices(mesh);
  std::vector<std::uint32_t> last_user(welded.size(), none);
  std::vector<std::uint32_t> parents(mesh.triangles.size());
  std::iota(parents.begin(), parents.end(), 0);
  const auto root = [&](std::uint32_t triangle) {
    while (parents[triangle] != triangle) triangle = parents[triangle] = parents[parents[triangle]];
    return triangle;
  };
  for (auto& [material, candidate] : candidates) {
    for (const std::uint32_t triangle : candidate.triangles) {
      for (int corner = 0; corner < 3; ++corner) {
        const std::uint32_t other = std::exchange(last_user[welded[mesh.triangles[triangle][corner]]], triangle);
        if (other != none && mesh.materials[other] == material) parents[root(triangle)] = root(other);
      }
    }
    std::map<std::uint32_t, std::pair<SurfaceSums, Triangles>> parts;
    for (const std::uint32_t triangle : candidate.triangles) {
      auto& [sums, triangles] = parts[root(triangle)];
      sums.add(corners_of(mesh, triangle));
      triangles.push_back(triangle);
    }
    for (auto& [first, part] : parts) {
      if (part.first.inside_out()) candidate.parts.push_back(std::move(part.second));
    }
  }
}

/// Returns a candidate for each single-sided material whose triangles are inside out as a whole. They are so even where
/// shell and body share the material, since the shell is the larger. Most meshes have none, and cost only this one
/// pass.
std::map<std::int32_t, Candidate> find_candidates(const Mesh& mesh, const std::vector<Material>& materials) {
  std::map<std::int32_t, SurfaceSums> sums;
  SurfaceSums* current = nullptr;
  for (std::size_t i = 0; i < mesh.materials.size(); ++i) {
    if (i == 0 || mesh.materials[i] != mesh.materials[i - 1]) {
      const Material& material = materials[mesh.materials[i]];
      current = material.backface_culling && !refracts(material) ? &sums[mesh.materials[i]] : nullptr;
    }
    if (current != nullptr) current->add(corners_of(mesh, i));
  }
  std::map<std::int32_t, Candidate> candidates;
  for (const auto& [material, whole] : sums) {
    if (whole.inside_out()) candidates[material].area = whole.area();
  }
  if (candidates.empty()) return {};
  for (std::uint32_t i = 0; i < mesh.materials.size(); ++i) {
    if (const auto found = candidates.find(mesh.materials[i]); found != candidates.end())
      found->second.triangles.push_back(i);
  }
  find_parts(mesh, candidates);
  return candidates;
}

/// Tells which surfaces have another close in front of them, by short segments that stand on their faces.
class Probes {
 public:
  /// Spreads segments over the surface, and returns its number.
  std::size_t add(const PlacedMesh& placed, const Triangles& surface) {
    SurfaceSums sums;
    Bounds bounds;
    for (const std::uint32_t triangle : surface) {
      sums.add(placed.corners(triangle));
      bounds.add(placed.corners(triangle).box());
    }
    // The body may be smaller than its shell by a fifth. What stands in a room, even in a low one, is farther off.
    const double length = std::min(0.05 * glm::distance(bounds.min, bounds.max), 0.35 * sums.inner_radius());
    double share = 0.5;
    for (std::size_t i = 0; i < surface.size() && length > 0 && std::isfinite(length); ++i) {
      const Corners corners = placed.corners(surface[i]);
      share += per_surface * glm::length(corners.area_normal()) / sums.area();
      if (!(share >= 1)) continue;
      const Segment segment{corners.center(), glm::normalize(corners.area_normal()) * length, found_.size(),
                            std::floor(share)};
      share -= segment.weight;
      const glm::dvec3 end = segment.start + segment.step;
      tree_.add({glm::min(segment.start, end), glm::max(segment.start, end)}, append(segments_, segment));
    }
    return append(found_, 0);
  }

  /// Counts the segments that meet the front of one of the mesh's opaque triangles.
  void meet(const PlacedMesh& placed, const std::vector<Material>& materials) {
    tree_.build();
    const Mesh& mesh = *placed.mesh;
    for (std::size_t i = 0; i < mesh.materials.size() && steps_++ < most_steps; ++i) {
      if (refracts(materials[mesh.materials[i]])) continue;
      const Corners corners = placed.corners(i);
      std::ignore = tree_.any(corners.box(), [&](std::size_t index) {
        Segment& segment = segments_[index];
        if (segment.weight > 0 && meets_front(segment, corners))
          found_[segment.surface] += std::exchange(segment.weight, 0);
        return ++steps_ > most_steps;
      });
    }
  }

  /// Whether most of the surface has another close in front of it.
  [[nodiscard]] bool surrounds(std::size_t surface) const { return found_[surface] > per_surface / 2; }

 private:
  static constexpr double per_surface = 64;
  /// The search ends here, so that no file can make it take more than seconds.
  static constexpr std::size_t most_steps = 30'000'000;

  struct Segment {
    glm::dvec3 start;
    glm::dvec3 step;
    std::size_t surface;
    double weight;  ///< How many of the surface's probes it stands for; 0 once it has been counted.
  };

  /// Möller and Trumbore's test. A surface that touches the segment's start does not count.
  static bool meets_front(const Segment& segment, const Corners& corners) {
    const glm::dvec3 normal = 2.0 * corners.area_normal();
    const double approach = -glm::dot(segment.step, normal);
    if (!(approach > 0)) return false;
    const glm::dvec3 swept = glm::cross(segment.start - corners.a, segment.step) / approach;
    const double u = glm::dot(swept, corners.c - corners.a);
    const double v = -glm::dot(swept, corners.b - corners.a);
    const double along = glm::dot(segment.start - corners.a, normal) / approach;
    return std::min({u, v, 1 - u - v}) > -1e-6 && along > 1e-4 && along <= 1;
  }

  scene_file::BoxTree tree_;
  std::vector<Segment> segments_;
  std::vector<double> found_;
  std::size_t steps_ = 0;
};

/// The triangles of a candidate that are a shell. Its parts are the surfaces of `probes` from `first` on. If most of it
/// is one then all is, since a model's small or open parts are hard to judge alone.
Triangles shell_of(const Mesh& mesh, const Candidate& candidate, const Probes& probes, std::size_t first) {
  Triangles shell;
  for (std::size_t i = 0; i < candidate.parts.size(); ++i) {
    if (probes.surrounds(first + i)) shell.insert(shell.end(), candidate.parts[i].begin(), candidate.parts[i].end());
  }
  SurfaceSums sums;
  for (const std::uint32_t triangle : shell) sums.add(corners_of(mesh, triangle));
  // A shell that shares its body's material has up to three fifths of the area.
  return sums.area() > 0.65 * candidate.area ? candidate.triangles : shell;
}

}  // namespace

void mark_outline_shells(Import& import) {
  std::vector<Mesh>& meshes = import.scene.meshes;
  std::vector<Material>& materials = import.scene.materials;
  if (std::ranges::none_of(materials, &Material::backface_culling)) return;
  std::vector<std::map<std::int32_t, Candidate>> candidates(meshes.size());
  tbb::parallel_for(std::size_t{0}, meshes.size(),
                    [&](std::size_t i) { candidates[i] = find_candidates(meshes[i], materials); });
  if (std::ranges::all_of(candidates, [](const auto& of_mesh) { return of_mesh.empty(); })) return;

  // A mesh is judged where it is first placed.
  std::vector<std::vector<glm::vec3>> storage(meshes.size());
  const std::vector<PlacedMesh> placed = placed_meshes(import, storage);
  Probes probes;
  std::map<std::pair<std::size_t, std::int32_t>, std::size_t> first_surfaces;
  for (const PlacedMesh& instance : placed) {
    const std::size_t mesh = instance.mesh - meshes.data();
    for (const auto& [material, candidate] : candidates[mesh]) {
      if (first_surfaces.contains({mesh, material})) break;
      for (const Triangles& part : candidate.parts)
        first_surfaces.try_emplace({mesh, material}, probes.add(instance, part));
    }
  }
  if (first_surfaces.empty()) return;
  for (const PlacedMesh& instance : placed) probes.meet(instance, materials);

  std::map<std::int32_t, std::int32_t> shell_materials;
  std::size_t count = 0;
  for (const auto& [place, first] : first_surfaces) {
    const auto [mesh, material] = place;
    const Triangles shell = shell_of(meshes[mesh], candidates[mesh].at(material), probes, first);
    if (shell.empty()) continue;
    const auto [entry, is_new] = shell_materials.try_emplace(material);
    if (is_new) {
      entry->second = append(materials, materials[material]);
      // Traversal must test it anyway, and so can pass its back at no further cost.
      materials.back().camera_only = materials.back().one_sided = true;
    }
    for (const std::uint32_t triangle : shell) meshes[mesh].materials[triangle] = entry->second;
    count += shell.size();
  }
  if (count > 0) import.note_repair("made the triangles of outline shells cast no shadow: {}", count);
}

}  // namespace cutrace
