#include "host/import/geometry/polygons.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <vector>

#include "host/import/formats.h"
#include "host/import/geometry/duplicates.h"
#include "host/system/limits.h"

namespace cutrace {
namespace {

using Outline = std::vector<std::uint32_t>;

/// A face of four or more corners.
struct Polygon {
  std::span<const std::uint32_t> corners;
  std::size_t first_triangle = 0;
};

double turn_at(const glm::dvec2& a, const glm::dvec2& b, const glm::dvec2& c) {
  return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
}

/// Projects the outline along the axis nearest its normal, so that it runs anticlockwise.
void flatten(const Mesh& mesh, const Outline& outline, std::vector<glm::dvec2>& points) {
  const auto corner = [&](std::size_t i) {
    return glm::dvec3(mesh.positions[outline[i]]) - glm::dvec3(mesh.positions[outline[0]]);
  };
  glm::dvec3 normal(0);
  for (std::size_t i = 2; i < outline.size(); ++i) normal += glm::cross(corner(i - 1), corner(i));
  const glm::dvec3 size = glm::abs(normal);
  const int axis = size.x > std::max(size.y, size.z) ? 0 : size.y > size.z ? 1 : 2;
  points.clear();
  for (std::size_t i = 0; i < outline.size(); ++i) {
    points.emplace_back(corner(i)[(axis + 1) % 3], corner(i)[(axis + 2) % 3] * (normal[axis] < 0 ? -1 : 1));
  }
}

bool fan_fits(const std::vector<glm::dvec2>& points) {
  for (std::size_t i = 2; i < points.size(); ++i) {
    if (turn_at(points[0], points[i - 1], points[i]) < 0) return false;
  }
  return true;
}

/// Triangulates a polygon by ear clipping. Corners may repeat, as where a bridge leads to a hole.
class EarClipper {
 public:
  explicit EarClipper(const std::vector<glm::dvec2>& points)
      : points_(points), before_(points.size()), after_(points.size()), clipped_(points.size()) {
    const auto count = static_cast<std::uint32_t>(points.size());
    for (std::uint32_t i = 0; i < count; ++i) {
      before_[i] = (i + count - 1) % count;
      after_[i] = (i + 1) % count;
      if (turn(i) <= 0) reflex_corners_.push_back(i);
    }
    std::ranges::sort(reflex_corners_, {}, [&](std::uint32_t i) { return points_[i].x; });
  }

  void cut(const Outline& outline, std::span<glm::uvec3> triangles) {
    std::uint32_t corner = 1;
    std::size_t left = points_.size();
    bool tangled = false;  // An outline that crosses itself runs out of ears, and the rest is cut as it comes.
    for (glm::uvec3& triangle : triangles) {
      for (std::size_t tried = 0; !tangled && !is_ear(corner); corner = after_[corner]) tangled = ++tried > left;
      const std::uint32_t before = before_[corner];
      const std::uint32_t after = after_[corner];
      triangle = {outline[before], outline[corner], outline[after]};
      after_[before] = after;
      before_[after] = before;
      clipped_[corner] = true;
      --left;
      // Corners that the cut left with no area must go first: they would hide on which side the inside lies.
      corner = turn(before) == 0 ? before : turn(after) == 0 ? after : after_[after];
    }
  }

 private:
  [[nodiscard]] double turn(std::uint32_t i) const {
    return turn_at(points_[before_[i]], points_[i], points_[after_[i]]);
  }

  [[nodiscard]] bool is_ear(std::uint32_t corner) const {
    const glm::dvec2 a = points_[before_[corner]];
    const glm::dvec2 b = points_[corner];
    const glm::dvec2 c = points_[after_[corner]];
    if (turn(corner) == 0) return glm::dot(b - a, c - b) <= 0;  // A repeated corner or a spike, not a straight edge.
    if (turn(corner) < 0) return false;
    const auto x_of = [&](std::uint32_t i) { return points_[i].x; };
    const auto first = std::ranges::lower_bound(reflex_corners_, std::min({a.x, b.x, c.x}), {}, x_of);
    const auto last = std::ranges::upper_bound(first, reflex_corners_.end(), std::max({a.x, b.x, c.x}), {}, x_of);
    return std::none_of(first, last, [&](std::uint32_t i) {
      const glm::dvec2 p = points_[i];
      return !clipped_[i] && p != a && p != b && p != c && turn_at(a, b, p) >= 0 && turn_at(b, c, p) >= 0 &&
             turn_at(c, a, p) >= 0;
    });
  }

  const std::vector<glm::dvec2>& points_;
  std::vector<std::uint32_t> before_;
  std::vector<std::uint32_t> after_;
  std::vector<bool> clipped_;
  std::vector<std::uint32_t> reflex_corners_;  ///< Only these can lie inside an ear. They are sorted by x.
};

/// Gives the outline a start and a direction that depend on its points alone. Returns whether it was reversed.
bool make_canonical(const Mesh& mesh, Outline& outline) {
  const auto key = [&](std::uint32_t vertex) { return point_key(mesh.positions[vertex]); };
  std::ranges::rotate(outline, std::ranges::min_element(outline, {}, key));
  const bool reversed = key(outline.back()) < key(outline[1]);
  if (reversed) std::reverse(outline.begin() + 1, outline.end());
  return reversed;
}

/// Cuts anew the fans that spill over a concave outline, and those of polygons that coincide.
void recut_polygons(Mesh& mesh, std::span<const Polygon> polygons) {
  std::vector<std::uint64_t> keys(polygons.size());
  for (std::size_t i = 0; i < polygons.size(); ++i) {
    for (const std::uint32_t vertex : polygons[i].corners) keys[i] += point_key(mesh.positions[vertex]);
  }
  std::vector<bool> has_duplicate(polygons.size());
  for (const std::vector<std::uint32_t>& duplicates : find_duplicates(keys)) {
    for (const std::uint32_t i : duplicates) has_duplicate[i] = true;
  }

  tbb::parallel_for(tbb::blocked_range<std::size_t>(0, polygons.size(), 256), [&](const auto& range) {
    Outline outline;
    std::vector<glm::dvec2> points;
    for (std::size_t i = range.begin(); i != range.end(); ++i) {
      outline.assign(polygons[i].corners.begin(), polygons[i].corners.end());
      const std::span triangles(&mesh.triangles[polygons[i].first_triangle], outline.size() - 2);
      const bool reversed = has_duplicate[i] && make_canonical(mesh, outline);
      flatten(mesh, outline, points);
      const auto is_not_finite = [](const glm::dvec2& point) { return !std::isfinite(point.x + point.y); };
      if ((!has_duplicate[i] && fan_fits(points)) || std::ranges::any_of(points, is_not_finite)) continue;
      EarClipper(points).cut(outline, triangles);
      if (reversed) {
        for (glm::uvec3& triangle : triangles) std::swap(triangle.y, triangle.z);
      }
    }
  });
}

}  // namespace

void triangulate(const Faces& faces, Mesh& mesh, const Import& import) {
  std::vector<Polygon> polygons;
  mesh.triangles.reserve(faces.sizes.size());
  const std::uint32_t* corners = faces.corners.data();
  for (std::size_t face = 0; face < faces.sizes.size(); corners += faces.sizes[face++]) {
    const std::size_t size = faces.sizes[face];
    if (size > limits::polygon_corners) {
      import.refuse("face {} has {} corners, past the limit of {}", face, size, limits::polygon_corners);
    }
    if (size > 3) polygons.push_back({{corners, size}, mesh.triangles.size()});
    for (std::size_t k = 2; k < size; ++k) mesh.triangles.emplace_back(corners[0], corners[k - 1], corners[k]);
  }
  check_triangle_count(mesh.triangles.size(), import);
  recut_polygons(mesh, polygons);
}

}  // namespace cutrace
