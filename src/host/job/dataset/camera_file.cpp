#include "host/job/dataset/camera_file.h"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <numbers>

#include "host/bake/cameras.h"
#include "host/import/words.h"
#include "host/system/fail.h"
#include "host/system/limits.h"
#include "host/system/read_file.h"

namespace cutrace {
namespace {

/// One of a file's frames. What it lacks comes from the top of the file.
class CameraFrame {
 public:
  CameraFrame(const nlohmann::json& top, std::size_t index, const std::filesystem::path& file)
      : top_(top), own_(top.at("frames")[index]), place_(fmt::format("{}: frames[{}]", file.string(), index)) {}

  [[nodiscard]] Viewpoint viewpoint() const {
    const bool orthographic = is_orthographic();
    refuse_other_lenses();
    Viewpoint view{.to_world = matrix(),
                   .shift = {-off_center("cx", "w"), off_center("cy", "h")},
                   .time = number("time").value_or(0)};
    if (orthographic) {
      view.ortho_height = ortho_height();
    } else {
      view.angle_x = angle_x();
    }
    view.pixel_aspect = pixel_aspect(view);
    if (!(view.time >= 0 && view.time <= 1e9))
      fail("{}: time is {}: it must be from 0 to 1e9 seconds", place_, view.time);
    return view;
  }

  [[nodiscard]] std::optional<glm::ivec2> size() const {
    if (!number("w") || !number("h")) return std::nullopt;
    const glm::dvec2 sides(*number("w"), *number("h"));
    if (sides != glm::clamp(glm::round(sides), 1.0, 1.0 * limits::image_side)) {
      fail("{}: w and h must be whole numbers from 1 to {}", place_, limits::image_side);
    }
    return sides;
  }

 private:
  /// Null if the key is absent.
  [[nodiscard]] const nlohmann::json& value(const char* key) const {
    static const nlohmann::json null;
    const nlohmann::json& holder = own_.contains(key) ? own_ : top_;
    return holder.contains(key) ? holder.at(key) : null;
  }

  [[nodiscard]] std::optional<double> number(const char* key) const {
    if (value(key).is_null()) return std::nullopt;
    if (!value(key).is_number()) fail("{}: {} must be a number", place_, key);
    return value(key).get<double>();
  }

  /// The models of COLMAP that have a distortion are pinholes as long as its terms are 0.
  [[nodiscard]] bool is_orthographic() const {
    for (const char* key : {"camera_model", "camera_type"}) {
      if (value(key).is_null()) continue;
      const std::string name = value(key).is_string() ? value(key).get<std::string>() : value(key).dump();
      const auto is_one_of = [lower = lower_case(name)](std::initializer_list<std::string_view> names) {
        return std::ranges::count(names, lower) > 0;
      };
      if (is_one_of({"orthophoto", "orthographic"})) return true;
      if (is_one_of({"pinhole", "simple_pinhole", "perspective", "opencv", "full_opencv", "radial", "simple_radial"}))
        return false;
      fail("{}: {} is '{}', but only PINHOLE, OPENCV with no distortion, and ORTHOPHOTO can be rendered", place_, key,
           printable(name));
    }
    return number("ortho_height").has_value();
  }

  /// Refuses the other keys by which programs describe a lens that is no pinhole.
  void refuse_other_lenses() const {
    const auto is_off = [](const nlohmann::json& term) { return term.is_null() || term == 0 || term == false; };
    for (const char* key :
         {"k1", "k2", "k3", "k4", "k5", "k6", "p1", "p2", "distortion_params", "is_fisheye", "latlong",
          "equirectangular", "ftheta_p0", "orthographic", "proj_type", "skew", "sk_x", "sk_y"}) {
      const nlohmann::json& given = value(key);
      if (given.is_array() ? std::ranges::all_of(given, is_off) : is_off(given)) continue;
      fail("{}: {} is {}, but a camera must be a pinhole with no distortion, or have the camera_model ORTHOPHOTO",
           place_, key, printable(given.dump()));
    }
  }

  /// How far the principal point lies from the middle of the picture, as a part of that side.
  [[nodiscard]] double off_center(const char* key, const char* side) const {
    if (!number(key)) return 0;
    if (!number(side)) fail("{}: {} is in pixels, so it needs {}", place_, key, side);
    const double off = *number(key) / *number(side) - 0.5;
    if (!(std::abs(off) <= 1000)) fail("{}: {} is {}, which is far outside the picture", place_, key, *number(key));
    return off;
  }

  /// Whether the focal length decides an axis, and not the angle. A frame's own key comes before the file's.
  [[nodiscard]] bool has_length(const char* angle, const char* length) const {
    return number(length) && (own_.contains(length) || !own_.contains(angle));
  }

  [[nodiscard]] double angle_x() const {
    const bool by_length = has_length("camera_angle_x", "fl_x") && number("w");
    if (!by_length && !number("camera_angle_x")) fail("{}: there is no camera_angle_x, nor fl_x with w", place_);
    const double measured = by_length ? 2 * std::atan(*number("w") / 2 / *number("fl_x")) : 0;
    // Where the two agree but for rounding, the angle counts, so that cameras which cutrace wrote come back exactly.
    const double given = number("camera_angle_x").value_or(0);
    const double angle = by_length && !(std::abs(measured - given) < 1e-4 * given) ? measured : given;
    if (!(angle > 1e-6 && angle < std::numbers::pi)) {
      fail("{}: the field of view is {}: it must be between 0 and pi, in radians", place_, angle);
    }
    return angle;
  }

  [[nodiscard]] double ortho_height() const {
    const std::optional<double> length = number("fl_y") ? number("fl_y") : number("fl_x");
    if (!number("ortho_height") && !(length && number("h")))
      fail("{}: there is no ortho_height, nor fl_x with h", place_);
    const double height = number("ortho_height") ? *number("ortho_height") : *number("h") / *length;
    if (!(height >= 1e-6 && height <= 1e6))
      fail("{}: the view's height is {}: it must be from 1e-6 to 1e6", place_, height);
    return height;
  }

  [[nodiscard]] double pixel_aspect(const Viewpoint& view) const {
    // A frame that has a lens of its own takes no part of the file's.
    const bool own_lens = own_.contains("fl_x") || (own_.contains("camera_angle_x") && !top_.contains("fl_x"));
    const auto counts = [&](const char* key) { return number(key) && (own_.contains(key) || !own_lens); };
    double aspect = 1;
    if (counts("fl_y") && number("fl_x")) {
      aspect = *number("fl_x") / *number("fl_y");
    } else if (!view.ortho_height && size() && (counts("fl_y") || counts("camera_angle_y"))) {
      const double half_height =
          counts("fl_y") ? size()->y / 2.0 / *number("fl_y") : std::tan(*number("camera_angle_y") / 2);
      aspect = half_height / size()->y * size()->x / std::tan(view.angle_x / 2);
    }
    if (!(aspect >= 1e-3 && aspect <= 1e3))
      fail("{}: fl_x / fl_y is {}: it must be from 0.001 to 1000", place_, aspect);
    return std::abs(aspect - 1) < 1e-9 ? 1 : aspect;
  }

  [[nodiscard]] glm::dmat4 stored_matrix() const {
    const nlohmann::json rows = own_.contains("transform_matrix") ? own_.at("transform_matrix") : nullptr;
    const auto is_row = [](const nlohmann::json& row) {
      return row.is_array() && row.size() == 4 && std::ranges::all_of(row, &nlohmann::json::is_number);
    };
    if (!rows.is_array() || rows.size() < 3 || rows.size() > 4 || !std::ranges::all_of(rows, is_row)) {
      fail("{}: transform_matrix must be 4 rows of 4 numbers", place_);
    }
    glm::dmat4 stored(1);
    for (int row = 0; row < static_cast<int>(rows.size()); ++row) {
      for (int column = 0; column < 4; ++column) stored[column][row] = rows[row][column];
    }
    if (glm::distance(glm::transpose(stored)[3], glm::dvec4(0, 0, 0, 1)) > 1e-4) {
      fail("{}: the last row of transform_matrix must be 0, 0, 0, 1: is it transposed?", place_);
    }
    return stored;
  }

  /// A scale, or the error of a few digits, is taken out, so that the matrix written is the one that was rendered.
  [[nodiscard]] glm::dmat4 matrix() const {
    const glm::dmat4 stored = stored_matrix();
    const glm::dmat4 rigid = rigid_camera(stored);
    const double scale = glm::length(stored[2]);
    const double error = glm::distance(rigid[0], stored[0] / scale) + glm::distance(rigid[1], stored[1] / scale);
    if (!(error < 0.02)) fail("{}: transform_matrix mirrors, shears or flattens the camera", place_);
    if (glm::length(stored[3]) > 1e6) fail("{}: the camera is over a million times the model's size away", place_);
    return error + std::abs(scale - 1) < 1e-6 ? stored : rigid;
  }

  const nlohmann::json& top_;
  const nlohmann::json& own_;
  std::string place_;
};

}  // namespace

CameraFile read_cameras(const std::filesystem::path& file) { return parse_cameras(read_file(file), file); }

CameraFile parse_cameras(std::string_view text, const std::filesystem::path& file) {
  nlohmann::json top;
  const auto limit_depth = [&](int depth, nlohmann::json::parse_event_t, nlohmann::json&) {
    if (static_cast<std::size_t>(depth) > limits::nesting) fail("{}: its brackets nest too deeply", file.string());
    return true;
  };
  try {
    top = nlohmann::json::parse(text, limit_depth, true, true);
  } catch (const nlohmann::json::exception& error) {
    const std::string_view cause = error.what();
    fail("{}: {}", file.string(), cause.substr(cause.find(' ') + 1));
  }
  const std::size_t count = top.contains("frames") && top.at("frames").is_array() ? top.at("frames").size() : 0;
  if (count == 0 || count > most_views)
    fail("{}: it needs a list \"frames\" of 1 to {} cameras", file.string(), most_views);
  CameraFile cameras{.size = CameraFrame(top, 0, file).size()};
  for (std::size_t index = 0; index < count; ++index) {
    const CameraFrame frame(top, index, file);
    if (frame.size() != cameras.size) fail("{}: frames[{}] has another size than the first", file.string(), index);
    cameras.viewpoints.push_back(frame.viewpoint());
  }
  return cameras;
}

}  // namespace cutrace
