#include "host/job/dataset/model_plan.h"

#include <nlohmann/json.hpp>

#include "host/job/dataset/camera_file.h"
#include "host/job/dataset/file_state.h"
#include "host/job/dataset/settings_hash.h"
#include "host/scene/range.h"
#include "host/system/fail.h"

namespace cutrace {
namespace {

/// Reads a frame's "lighting" as transforms.json has it, but with the whole path of an image, and with no lamps.
FrameLighting read_planned_sky(const nlohmann::json& lighting) {
  FrameLighting sky{.rotate = lighting.value("rotate", 0.0)};
  const nlohmann::json& environment = lighting.at("environment");
  if (environment.is_string()) {
    sky.sky = std::filesystem::path(environment.get<std::string>());
  } else if (environment.is_array()) {
    const auto [red, green, blue] = environment.get<std::array<double, 3>>();
    if (std::min({red, green, blue}) < 0 || std::max({red, green, blue}) > largest_number)
      fail("a radiance must be from 0 to {}", largest_number);
    sky.sky = glm::dvec3(red, green, blue);
  } else if (environment.at("type") != "studio") {
    fail("an environment must be a file, a radiance or the studio");
  }
  if (!lighting.value("lights", nlohmann::json::array()).empty()) fail("a plan cannot have lights");
  return sky;
}

}  // namespace

std::uint64_t PlanAsker::content_of(const std::filesystem::path& sky) {
  const auto [entry, is_new] = contents_.try_emplace(sky);
  if (is_new && !is_regular_file(sky)) fail("{}: there is no such file", sky.string());
  if (is_new) entry->second = content_hash(sky);
  return entry->second;
}

ModelPlan PlanAsker::plan_for(const DatasetJob& job, const std::string& name) {
  const std::scoped_lock lock(mutex_);
  const std::string about = "the plan for " + name;
  const nlohmann::json question{{"name", name}, {"w", job.film.width}, {"h", job.film.height}};
  ask_(question.dump(-1, ' ', true, nlohmann::json::error_handler_t::replace) + "\n");
  std::string answer;
  if (!std::getline(answers_, answer)) fail("{} did not come", about);

  ModelPlan plan{job.views};
  const CameraFile cameras = parse_cameras(answer, about);
  if (cameras.size && cameras.size != glm::ivec2(job.film.width, job.film.height))
    fail("{}: its w and h are not those of the data set", about);
  plan.views.given = cameras.viewpoints;
  plan.views.count = static_cast<int>(cameras.viewpoints.size());
  Fingerprint hash;
  add_given_views(hash, plan.views.given);
  try {
    const nlohmann::json top = nlohmann::json::parse(answer, nullptr, true, true);
    for (const nlohmann::json& frame : top.at("frames")) {
      if (frame.contains("lighting")) plan.skies.push_back(read_planned_sky(frame.at("lighting")));
    }
    if (!plan.skies.empty() && std::ssize(plan.skies) != plan.views.count) fail("only some frames have a lighting");
    for (const FrameLighting& lighting : plan.skies) {
      hash.add(lighting.rotate, lighting.sky.has_value());
      if (!lighting.sky) continue;
      if (const auto* radiance = std::get_if<glm::dvec3>(&*lighting.sky))
        hash.add(radiance->r, radiance->g, radiance->b);
      if (const auto* file = std::get_if<std::filesystem::path>(&*lighting.sky)) hash.add(content_of(*file));
    }
    check_views(job, plan.views);
  } catch (const std::exception& error) {
    fail("{}: {}", about, error.what());
  }
  plan.hash = hash.value();
  return plan;
}

}  // namespace cutrace
