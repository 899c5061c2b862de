#include "host/import/scene_file/packing.h"

#include <cmath>
#include <optional>

#include "host/import/scene_file/box_grid.h"
#include "host/import/scene_file/random.h"

namespace cutrace::scene_file {
namespace {

constexpr int tries_per_copy = 2000;

struct Ball {
  glm::dvec3 center{0};
  double radius = 0;

  [[nodiscard]] Bounds bounds() const { return {center - radius, center + radius}; }
};

/// The largest sphere whose top touches the region's floor and that is wider than the region.
std::optional<Obstacle> round_ground(const Bounds& region, const Surroundings& surroundings) {
  std::optional<Obstacle> ground;
  const auto consider = [&](const Obstacle& obstacle) {
    const glm::dvec3 farthest = glm::max(region.max - obstacle.center, obstacle.center - region.min);
    if (obstacle.round && std::abs(obstacle.bounds.max.y - region.min.y) <= 1e-6 * obstacle.radius &&
        glm::length(glm::dvec2(farthest.x, farthest.z)) < obstacle.radius &&
        (!ground || obstacle.radius > ground->radius)) {
      ground = obstacle;
    }
    return false;
  };
  for (const Obstacle& obstacle : surroundings.listed) consider(obstacle);
  if (surroundings.any_near) surroundings.any_near({region.min, region.min}, consider);
  return ground;
}

class Packer {
 public:
  Packer(const Packing& packing, const BoundingBall& original_ball, const Surroundings& surroundings)
      : packing_(packing),
        original_(original_ball),
        surroundings_(surroundings),
        ground_(packing.rest ? round_ground(packing.region, surroundings) : std::nullopt),
        random_(packing.seed),
        obstacle_grid_(packing.region, surroundings.listed.size(), widest()),
        ball_grid_(packing.region, packing.count, widest()) {
    const std::vector<Obstacle>& obstacles = surroundings.listed;
    for (std::size_t i = 0; i < obstacles.size(); ++i) {
      if (is_near_region(obstacles[i].bounds)) obstacle_grid_.add(obstacles[i].bounds, i);
    }
  }

  std::optional<CopyPose> place() {
    CopyPose pose{.size = random_.between(packing_.sizes.x, packing_.sizes.y)};
    if (packing_.turn) pose.degrees = random_.between(0, 360);
    for (int i = 0; i < tries_per_copy; ++i) {
      const Ball ball{draw_center(pose.size), original_.radius * pose.size};
      if (!is_free(ball, pose.size)) continue;
      ball_grid_.add(ball.bounds(), balls_.size());
      balls_.push_back(ball);
      const Transform own{.scale = glm::dvec3(pose.size), .rotate = glm::dvec3(0, pose.degrees, 0)};
      pose.at = ball.center - glm::dmat3(matrix_at(own, 0)) * original_.center;
      return pose;
    }
    return {};
  }

 private:
  [[nodiscard]] double widest() const { return 2 * original_.radius * packing_.sizes.y + packing_.gap; }

  [[nodiscard]] bool is_near_region(const Bounds& bounds) const {
    glm::dvec3 apart = glm::max(bounds.min - packing_.region.max, packing_.region.min - bounds.max);
    if (ground_) apart.y = 0;
    return glm::all(glm::lessThanEqual(apart, glm::dvec3(widest())));
  }

  [[nodiscard]] bool is_ground(const Obstacle& obstacle) const {
    return ground_ && obstacle.round && obstacle.center == ground_->center && obstacle.radius == ground_->radius;
  }

  glm::dvec3 draw_center(double size) {
    glm::dvec3 center = random_.between(packing_.region.min, packing_.region.max);
    if (!packing_.rest) return center;
    double lift = (original_.center.y - original_.bottom) * size;
    if (ground_) {
      const glm::dvec2 aside(center.x - ground_->center.x, center.z - ground_->center.z);
      const double apart = ground_->radius + lift;
      lift = std::sqrt(apart * apart - glm::dot(aside, aside)) - ground_->radius;
    }
    center.y += lift;
    return center;
  }

  [[nodiscard]] bool is_free(const Ball& ball, double size) const {
    const Ball room{ball.center, ball.radius + packing_.gap};
    const auto meets_ball = [&](std::size_t i) {
      const glm::dvec3 offset = balls_[i].center - room.center;
      const double distance = balls_[i].radius + room.radius;
      return glm::dot(offset, offset) < distance * distance;
    };
    // A ball around a copy extends into the floor on which the copy stands.
    const double foot = ball.center.y + (original_.bottom - original_.center.y) * size + 1e-6 * ball.radius;
    const auto meets_obstacle = [&](const Obstacle& obstacle) {
      return (!packing_.rest || obstacle.bounds.max.y > foot) && obstacle.meets(room.center, room.radius) &&
             !is_ground(obstacle);
    };
    if (ball_grid_.any(room.bounds(), meets_ball)) return false;
    if (surroundings_.any_near) return !surroundings_.any_near(room.bounds(), meets_obstacle);
    return !obstacle_grid_.any(room.bounds(), [&](std::size_t i) { return meets_obstacle(surroundings_.listed[i]); });
  }

  const Packing& packing_;
  const BoundingBall& original_;
  const Surroundings& surroundings_;
  std::optional<Obstacle> ground_;
  Random random_;
  BoxGrid obstacle_grid_;
  BoxGrid ball_grid_;
  std::vector<Ball> balls_;
};

}  // namespace

std::vector<CopyPose> pack(const Packing& packing, const BoundingBall& original_ball,
                           const Surroundings& surroundings) {
  Packer packer(packing, original_ball, surroundings);
  std::vector<CopyPose> poses;
  for (int i = 0; i < packing.count; ++i) {
    const std::optional<CopyPose> pose = packer.place();
    if (!pose) break;
    poses.push_back(*pose);
  }
  return poses;
}

}  // namespace cutrace::scene_file
