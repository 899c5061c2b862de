#include "host/job/dataset/transforms_file.h"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "host/image/aov_files.h"
#include "host/image/picture_files.h"
#include "host/import/up_axis.h"
#include "host/job/dataset/model_record.h"
#include "host/system/overloaded.h"
#include "host/system/read_file.h"

namespace cutrace {
namespace {

using nlohmann::ordered_json;

ordered_json vector_json(const glm::dvec3& vector) { return {vector.x, vector.y, vector.z}; }

ordered_json lens_json(const Viewpoint& view, const FilmSettings& film) {
  ordered_json lens;
  if (view.ortho_height) {
    lens = {{"camera_model", "ORTHOPHOTO"}, {"ortho_height", *view.ortho_height}};
  } else {
    lens = {{"camera_angle_x", view.angle_x}};
  }
  const double length = view.ortho_height ? film.height / *view.ortho_height * view.pixel_aspect
                                          : film.width / 2.0 / std::tan(view.angle_x / 2);
  lens.update({{"fl_x", length},
               {"fl_y", length / view.pixel_aspect},
               {"cx", film.width * (0.5 - view.shift.x)},
               {"cy", film.height * (0.5 + view.shift.y)}});
  return lens;
}

/// The lamp as an object of a scene file.
ordered_json lamp_json(const Lamp& lamp) {
  const Overloaded keys_of{
      [](const SphereLamp& ball) -> ordered_json {
        return {{"type", "point_light"},
                {"position", vector_json(ball.position)},
                {"intensity", vector_json(ball.intensity)},
                {"radius", ball.radius}};
      },
      [](const QuadLamp& quad) -> ordered_json {
        const ordered_json material{
            {"type", "diffuse"}, {"color", 0}, {"emission", vector_json(quad.radiance)}, {"emission_sides", "front"}};
        return {{"type", "quad"},
                {"corner", vector_json(quad.corner)},
                {"u", vector_json(quad.u)},
                {"v", vector_json(quad.v)},
                {"material", material}};
      }};
  ordered_json keys = std::visit(keys_of, lamp);
  keys.update({{"visible", false}, {"casts_shadow", false}});
  return keys;
}

ordered_json frame_json(const DatasetJob& job, int index, const DatasetFrame& frame, bool with_lens) {
  const Viewpoint& view = frame.viewpoint;
  const std::string name = job.view_name(index);
  ordered_json json{{"file_path", name}};
  for (const AovKind& kind : aov_kinds) {
    if (job.render.aovs.*kind.wanted) json[fmt::format("{}_file_path", kind.name)] = name;
  }
  for (const auto& [kind, file] : aov_files(name, job.render.aovs, job.save))
    json[fmt::format("{}_file_path", kind.name)] = file;
  if (job.camera_files) json["camera_file_path"] = view_file_name(index, camera_ending);
  // TRELLIS reads the angle from each frame.
  if (!view.ortho_height) json["camera_angle_x"] = view.angle_x;
  if (with_lens || view.ortho_height) json.update(lens_json(view, job.film));
  const glm::dmat4& m = view.to_world;
  for (int row = 0; row < 4; ++row) json["transform_matrix"].push_back({m[0][row], m[1][row], m[2][row], m[3][row]});
  json.update({{"time", view.time}, {"lighting", lighting_json(frame.lighting)}});
  return json;
}

/// Deals the cameras out so that each split has its part of any stretch of them, and so covers the whole layout.
std::vector<int> deal_cameras(int count, const glm::ivec3& weights) {
  std::vector<int> splits(count);
  glm::ivec3 credit(0);
  for (int& split : splits) {
    for (int i = 1; i < 3; ++i) {
      if (weights[i] > 0 && (weights[split] == 0 || credit[i] > credit[split])) split = i;
    }
    credit += weights;
    credit[split] -= weights.x + weights.y + weights.z;
  }
  return splits;
}

/// With a split, the file has only that one's frames.
std::string file_text(const DatasetJob& job, const Normalisation& fit, std::span<const DatasetFrame> frames,
                      std::optional<int> split) {
  ordered_json top{{"cutrace_format", dataset_format},
                   {"scale", fit.scale},
                   {"offset", vector_json(fit.offset)},
                   {"up", axis_name(fit.up)},
                   {"aabb", {{-0.5, -0.5, -0.5}, {0.5, 0.5, 0.5}}},
                   {"w", job.film.width},
                   {"h", job.film.height},
                   {"file_lights", job.setup.file_lights}};
  if (job.save.aov_format == AovFormat::png) top["depth_unit"] = job.save.depth_unit;
  const ordered_json lens = lens_json(frames[0].viewpoint, job.film);
  const bool one_lens = std::ranges::all_of(
      frames, [&](const DatasetFrame& frame) { return lens_json(frame.viewpoint, job.film) == lens; });
  if (one_lens) top.update(lens);
  const std::vector<int> splits =
      split ? deal_cameras(static_cast<int>(frames.size()) / job.lighting.draws, *job.splits) : std::vector<int>();
  ordered_json listed = ordered_json::array();
  for (int index = 0; index < std::ssize(frames); ++index) {
    if (split && splits[index / job.lighting.draws] != split) continue;
    listed.push_back(frame_json(job, index, frames[index], !one_lens));
    if (split) listed.back()["file_path"] = "./" + view_file_name(index, "");
  }
  return transforms_text(top, listed);
}

}  // namespace

std::string transforms_json(const DatasetJob& job, const Normalisation& fit, std::span<const DatasetFrame> frames) {
  return file_text(job, fit, frames, std::nullopt);
}

std::string split_json(const DatasetJob& job, const Normalisation& fit, std::span<const DatasetFrame> frames,
                       int split) {
  return file_text(job, fit, frames, split);
}

std::string camera_npy(const Viewpoint& viewpoint) {
  const glm::mat4 rows = glm::transpose(glm::inverse(viewpoint.to_world));
  return encode_npy({3, 4}, {&rows[0][0], &rows[3][0]});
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

ordered_json lighting_json(const FrameLighting& lighting) {
  const Overloaded sky_json{[](const glm::dvec3& radiance) { return vector_json(radiance); },
                            [](const std::filesystem::path& file) { return ordered_json(file.filename()); }};
  ordered_json lamps = ordered_json::array();
  std::ranges::transform(lighting.lamps, std::back_inserter(lamps), lamp_json);
  return {{"environment", lighting.sky ? std::visit(sky_json, *lighting.sky)
                                       : ordered_json{{"type", "studio"}, {"rotate", lighting.rotate}}},
          {"rotate", lighting.rotate},
          {"lights", lamps}};
}

std::string transforms_text(const ordered_json& top, const ordered_json& frames) {
  std::string text = top.dump();
  text.back() = ',';
  text += "\"frames\":[";
  for (const char* lead = "\n"; const ordered_json& frame : frames)
    text += std::exchange(lead, ",\n") + frame.dump(-1, ' ', false, ordered_json::error_handler_t::replace);
  return text + "\n]}\n";
}

}  // namespace cutrace
