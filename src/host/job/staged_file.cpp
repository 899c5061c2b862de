#include "host/job/staged_file.h"

#include <fmt/ranges.h>

#define GLM_ENABLE_EXPERIMENTAL
#include <glm/gtx/euler_angles.hpp>

#include "host/import/scene_file/writing.h"
#include "host/import/staging/framing.h"
#include "host/import/staging/studio.h"
#include "host/job/world_camera.h"

namespace cutrace {
namespace {

using scene_file::to_text;

const std::string turntable_name = "turntable";

/// The file's own name is kept even if it is a link, since a model's textures are looked for beside that name.
std::string path_text(const std::filesystem::path& file, const std::filesystem::path& folder) {
  return to_text((relative(absolute(file).parent_path(), folder) / file.filename()).lexically_normal().string());
}

/// A camera that a model's animation carries gets a key at each frame.
Camera camera_without_parent(const Scene& scene) {
  Camera camera = world_camera(scene, 0);
  if (!moving_objects(scene).at(scene.camera.parent)) return camera;
  for (Vector Camera::* member : {&Camera::position, &Camera::look_at, &Camera::up}) {
    std::vector<Key<glm::dvec3>> keys;
    for (int frame = 0; frame <= frame_count(scene.animation); ++frame) {
      const double time = frame / scene.animation.fps;
      keys.push_back({time, (world_camera(scene, time).*member).at(0)});
    }
    camera.*member = {std::move(keys), Ease::linear};
  }
  return camera;
}

std::string environment_text(const Inputs& inputs, const Scene& scene, const std::filesystem::path& folder) {
  if (const auto* constant = std::get_if<ConstantSky>(&scene.environment)) {
    const glm::dvec3 color = constant->color.at(0);
    return fmt::format(R"({{"type": "constant", "color": [{}, {}, {}]}})", color.r, color.g, color.b);
  }
  const std::string rotate = to_text(std::get<ImageSky>(scene.environment).rotate);
  if (!inputs.environment)
    return fmt::format(R"({{"type": "studio", "look": {}, "rotate": {}}})",
                       to_text(inputs.staging.studio.value_or(default_studio)), rotate);
  return fmt::format(R"({{"type": "image", "file": {}, "rotate": {}}})",
                     path_text(std::get<std::filesystem::path>(*inputs.environment), folder), rotate);
}

/// Returns a scene file's `rotate` that stands the model up as the staging did.
glm::dvec3 upright_degrees(const std::filesystem::path& file, const Model& model, const Staging& staging) {
  glm::dquat turn = upright_turn(model, staging.up);
  if (is_fbx_file(file)) turn *= glm::conjugate(upright_turn(model));  // A scene file stands an FBX up by itself.
  glm::dvec3 angles;
  glm::extractEulerAngleZYX(glm::mat4_cast(turn), angles.z, angles.y, angles.x);
  return glm::degrees(angles);
}

std::string mesh_text(const std::filesystem::path& file, const Model& model, const Staging& staging, double light_scale,
                      const std::filesystem::path& folder) {
  std::string text = R"({"type": "mesh", "file": )" + path_text(file, folder);
  text += R"(, "rotate": )" + to_text(upright_degrees(file, model, staging));
  if (staging.clip && !model.clips.empty()) text += R"(, "clip": )" + to_text(*staging.clip);
  if (staging.variant && !model.variants.empty()) text += R"(, "variant": )" + to_text(*staging.variant);
  if (staging.two_sided) text += R"(, "two_sided": true)";
  if (light_scale != 1) text += R"(, "light_scale": )" + to_text(light_scale, light_scale);
  return text + "}";
}

std::string floor_text(const Quad& floor, const Material& material, bool catcher) {
  const double scale = glm::length(floor.u.at(0)) / 100;
  return fmt::format(R"({{"type": "quad", "name": "floor", "corner": {}, "u": {}, "v": {},{}
     "material": {{"type": "diffuse", "color": {}}}}})",
                     to_text(floor.corner, scale), to_text(floor.u, scale), to_text(floor.v, scale),
                     catcher ? R"( "shadow_catcher": true,)" : "", to_text(material.color));
}

std::string turntable_text(const Scene& scene) {
  const Transform& orbit = scene.objects[scene.camera.parent].transform;
  return fmt::format(R"({{"type": "group", "name": {}, "translate": {}, "rotate": {}}})", to_text(turntable_name),
                     to_text(orbit.translate, glm::length(scene.camera.position.at(0))), to_text(orbit.rotate));
}

}  // namespace

std::string staged_file_text(const Inputs& inputs, const Scene& scene, const StagingRecord& record,
                             const std::filesystem::path& folder) {
  const bool turns = inputs.staging.turntable > 0;
  std::vector<std::string> objects;
  objects.reserve(inputs.files.size() + 2);
  for (std::size_t i = 0; i < inputs.files.size(); ++i)
    objects.push_back(mesh_text(inputs.files[i], record.models[i], inputs.staging, record.light_scale, folder));
  if (const Object& last = scene.objects.back(); const auto* floor = std::get_if<Quad>(&last.shape))
    objects.push_back(floor_text(*floor, scene.materials[last.material], last.shadow_catcher));
  if (turns) objects.push_back(turntable_text(scene));

  std::string text = "{\n";
  const auto add = [&](std::string_view key, const std::string& value) {
    text += fmt::format("  \"{}\": {},\n", key, value);
  };
  add("film", to_text(scene.film));
  if (scene.animation.duration > 0) add("animation", fmt::format(R"({{"duration": {}}})", scene.animation.duration));
  add("camera", turns ? to_text(scene.camera, turntable_name) : to_text(camera_without_parent(scene)));
  add("environment", environment_text(inputs, scene, folder));
  return text + fmt::format("  \"objects\": [\n    {}\n  ]\n}}\n", fmt::join(objects, ",\n    "));
}

}  // namespace cutrace
