#include "host/job/dataset/transforms_file.h"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <numbers>

#include "host/system/fail.h"
#include "host/system/limits.h"
#include "host/system/read_file.h"

namespace cutrace {
namespace {

void add_lens(double angle_x, const FilmSettings& film, nlohmann::ordered_json& json) {
  json["camera_angle_x"] = angle_x;
  json["fl_x"] = film.width / 2.0 / std::tan(angle_x / 2);
  json["fl_y"] = json.at("fl_x").get<double>();
  json["cx"] = film.width / 2.0;
  json["cy"] = film.height / 2.0;
}

/// One of a file's frames. What it lacks comes from the top of the file.
class CameraFrame {
 public:
  CameraFrame(const nlohmann::json& top, std::size_t index, const std::filesystem::path& file)
      : top_(top), own_(top.at("frames")[index]), place_(fmt::format("{}: frames[{}]", file.string(), index)) {}

  [[nodiscard]] Viewpoint viewpoint() const {
    require_plain_lens();
    return {matrix(), angle_x()};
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
  [[nodiscard]] std::optional<double> number(const char* key) const {
    const nlohmann::json& holder = own_.contains(key) ? own_ : top_;
    if (!holder.contains(key)) return std::nullopt;
    if (!holder.at(key).is_number()) fail("{}: {} must be a number", place_, key);
    return holder.at(key).get<double>();
  }

  [[nodiscard]] double angle_x() const {
    const bool by_length = !own_.contains("camera_angle_x") && number("fl_x") && number("w") &&
                           (own_.contains("fl_x") || !number("camera_angle_x"));
    if (!by_length && !number("camera_angle_x")) fail("{}: there is no camera_angle_x, nor fl_x with w", place_);
    const double angle = by_length ? 2 * std::atan(*number("w") / 2 / *number("fl_x")) : *number("camera_angle_x");
    if (!(angle > 1e-6 && angle < std::numbers::pi)) {
      fail("{}: the field of view is {}: it must be between 0 and pi, in radians", place_, angle);
    }
    return angle;
  }

  void require_plain_lens() const {
    const auto require = [&](const char* key, std::optional<double> source, double factor, const char* meaning) {
      if (source && number(key) && std::abs(*number(key) - *source * factor) > 1e-4 * std::abs(*source)) {
        fail("{}: {} is {}, but cameras here have {}: remove it to render such a one", place_, key, *number(key),
             meaning);
      }
    };
    require("fl_y", number("fl_x"), 1, "square pixels");
    require("cx", number("w"), 0.5, "their axis in the middle of the image");
    require("cy", number("h"), 0.5, "their axis in the middle of the image");
    for (const char* key : {"k1", "k2", "k3", "k4", "p1", "p2"}) require(key, 0, 0, "no distortion");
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
    const glm::dvec3 back = glm::normalize(glm::dvec3(stored[2]));
    const glm::dvec3 right = glm::normalize(glm::cross(glm::dvec3(stored[1]), back));
    glm::dmat4 rigid(glm::dmat3(right, glm::cross(back, right), back));
    rigid[3] = stored[3];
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

std::string transforms_json(const DatasetJob& job, const Normalisation& fit, const std::vector<Viewpoint>& viewpoints) {
  nlohmann::ordered_json top{{"cutrace_format", dataset_format},
                             {"scale", fit.scale},
                             {"offset", {fit.offset.x, fit.offset.y, fit.offset.z}},
                             {"aabb", {{-0.5, -0.5, -0.5}, {0.5, 0.5, 0.5}}},
                             {"w", job.film.width},
                             {"h", job.film.height}};
  const double first_angle = viewpoints.front().angle_x;
  const bool one_lens = std::ranges::count(viewpoints, first_angle, &Viewpoint::angle_x) == std::ssize(viewpoints);
  if (one_lens) add_lens(first_angle, job.film, top);
  // Each frame gets one line, since a file that is indented throughout is twice as long.
  std::string text = top.dump();
  text.pop_back();
  text += ",\"frames\":[";
  for (int view = 0; view < std::ssize(viewpoints); ++view) {
    const Viewpoint& viewpoint = viewpoints[view];
    nlohmann::ordered_json frame{{"file_path", job.view_name(view)}, {"camera_angle_x", viewpoint.angle_x}};
    if (!one_lens) add_lens(viewpoint.angle_x, job.film, frame);
    const glm::dmat4& m = viewpoint.to_world;
    for (int row = 0; row < 4; ++row) frame["transform_matrix"].push_back({m[0][row], m[1][row], m[2][row], m[3][row]});
    text += (view == 0 ? "\n" : ",\n") + frame.dump();
  }
  return text + "\n]}\n";
}

bool has_other_fit(const std::filesystem::path& file, const Normalisation& fit) {
  if (std::error_code absent; !is_regular_file(file, absent)) return false;
  try {
    const nlohmann::json json = nlohmann::json::parse(read_file(file));
    const nlohmann::json& offset = json.at("offset");
    const glm::dvec3 stored(offset.at(0).get<double>(), offset.at(1).get<double>(), offset.at(2).get<double>());
    return std::abs(json.at("scale").get<double>() / fit.scale - 1) > 1e-6 ||
           glm::distance(stored, fit.offset) > 1e-6 * (1 + glm::length(stored));
  } catch (const nlohmann::json::exception&) {
    return false;
  }
}

CameraFile read_cameras(const std::filesystem::path& file) {
  nlohmann::json top;
  const auto limit_depth = [&](int depth, nlohmann::json::parse_event_t, nlohmann::json&) {
    if (static_cast<std::size_t>(depth) > limits::nesting) fail("{}: its brackets nest too deeply", file.string());
    return true;
  };
  try {
    top = nlohmann::json::parse(read_file(file), limit_depth, true, true);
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
