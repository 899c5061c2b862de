#pragma once

#include <string_view>

namespace cutrace {

/// A ball (id 2) and a lamp (id 3) over a floor (id 1), with sky in the top rows. Neither side is a multiple of a tile.
inline constexpr std::string_view ball_scene = R"({
  "film": {"width": 37, "height": 26, "spp": 24, "max_bounces": 3},
  "camera": {"position": [0, 1, 5], "look_at": [0, 1, 0], "fov": 40},
  "environment": {"type": "constant", "color": [0.2, 0.3, 0.4]},
  "objects": [
    {"type": "quad", "corner": [-4, 0, 4], "u": [8, 0, 0], "v": [0, 0, -8], "material": {"type": "diffuse", "color": 0.6}},
    {"type": "sphere", "center": [0, 1, 0], "radius": 1, "material": {"type": "diffuse", "color": [0.8, 0.3, 0.1]}},
    {"type": "sphere", "center": [3, 4, 2], "radius": 1, "material": {"type": "diffuse", "color": 0, "emission": 12}}
  ]})";

/// Twelve frames, at 24 a second, of a ball that rolls across a floor.
inline constexpr std::string_view rolling_scene = R"({
  "film": {"width": 49, "height": 27, "spp": 8, "max_bounces": 2},
  "animation": {"duration": 0.5, "fps": 24},
  "camera": {"position": [0, 1, 5], "look_at": [0, 1, 0], "fov": 40},
  "environment": {"type": "constant", "color": [0.3, 0.5, 0.8]},
  "objects": [
    {"type": "quad", "corner": [-9, 0, 9], "u": [18, 0, 0], "v": [0, 0, -18], "material": {"type": "diffuse", "color": 0.6}},
    {"type": "sphere", "center": {"keys": [[0, [-2, 1, 0]], [0.5, [2, 1, 0]]]}, "radius": 1,
     "material": {"type": "diffuse", "color": [0.9, 0.3, 0.1]}}
  ]})";

}  // namespace cutrace
