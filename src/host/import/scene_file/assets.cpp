#include "host/import/scene_file/assets.h"

#include <algorithm>
#include <functional>
#include <string>
#include <system_error>

#include "cutrace/error.h"
#include "host/import/clips.h"
#include "host/import/each_in_parallel.h"
#include "host/import/image_file.h"
#include "host/import/import.h"
#include "host/import/scene_file/arrays.h"
#include "host/import/staging/framing.h"
#include "host/scene/deform.h"
#include "host/system/read_file.h"

namespace cutrace::scene_file {
namespace {

/// Vertex colours belong to a file's own materials, but would tint any other too.
void drop_vertex_colors(Model& model, Scene& scene) {
  std::map<std::int32_t, std::int32_t> copies;
  for (Object& object : model.objects) {
    auto* instance = std::get_if<MeshInstance>(&object.shape);
    if (instance == nullptr || scene.meshes[instance->mesh].colors.empty()) continue;
    const auto [entry, added] = copies.try_emplace(instance->mesh, std::ssize(scene.meshes));
    if (added) {
      Mesh copy = scene.meshes[instance->mesh];
      copy.colors = std::vector<glm::vec4>();
      scene.meshes.push_back(std::move(copy));
    }
    instance->mesh = entry->second;
  }
}

/// Turns an FBX model, whose first object carries all others. One that needs no turn keeps its very values.
void stand_upright(Model& model) {
  const glm::dquat turn = upright_turn(model);
  Transform& root = model.objects[0].transform;
  if (turn != glm::dquat(1, 0, 0, 0)) root.orientation = turn * root.orientation.at(0);
}

void hold_still(Model& model) {
  for (Object& object : model.objects) {
    Transform& own = object.transform;
    own = {own.scale.at(0), own.rotate.at(0), own.orientation.at(0), own.translate.at(0)};
  }
}

}  // namespace

std::size_t Assets::file_index(Json name) {
  const auto [spelling, new_name] = file_by_name_.try_emplace(name.string());
  if (!new_name) return spelling->second;
  std::string text(name.string());
  if (text.empty() || std::ranges::any_of(text, [](unsigned char byte) { return byte < ' '; })) {
    name.fail("a file's name cannot be empty or hold a control character; write a backslash as \\\\ or /");
  }
  std::ranges::replace(text, '\\', '/');
  const std::filesystem::path path = folder_ / text;
  std::error_code error;
  const std::filesystem::path real = std::filesystem::canonical(path, error);
  if (error) name.fail(path.string() + ": " + error.message());
  const auto [entry, new_file] = file_by_path_.try_emplace(real, files_.size());
  if (new_file) files_.push_back({name, path});
  return spelling->second = entry->second;
}

int Assets::use_bitmap(int& handle, bool is_new, BitDepth depth) {
  if (is_new) handle = append(depths_, depth);
  depths_[handle] = std::max(depths_[handle], depth);
  return handle;
}

int Assets::name_bitmap(Json file, BitDepth depth) {
  const auto [entry, is_new] = bitmap_by_file_.try_emplace(file_index(file));
  return use_bitmap(entry->second, is_new, depth);
}

int Assets::name_bitmap_array(Json image, BitDepth depth) {
  if (!image.is(JsonKind::string)) image.fail_expected("an array");
  const auto [entry, is_new] = bitmap_by_array_.try_emplace(image.string(), image, 0);
  return use_bitmap(entry->second.second, is_new, depth);
}

int Assets::add_mesh(Mesh mesh) { return append(meshes_, std::move(mesh)); }

int Assets::name_model(Json file, ModelOptions options) {
  const std::size_t index = file_index(file);
  const bool own_materials = options.materials;
  options.root = root_;
  options.named_by_user = true;
  options.two_sided |= two_sided_;
  const auto [request, new_request] = request_by_file_.try_emplace(
      {index, options.smooth, options.clip, options.variant, options.two_sided}, requests_.size());
  if (new_request) requests_.push_back({files_[index].path, std::move(options)});
  requests_[request->second].options.materials |= own_materials;
  return model_by_use_.try_emplace({request->second, own_materials}, std::ssize(model_by_use_)).first->second;
}

void Assets::load(Scene& scene) {
  scene.meshes = std::move(meshes_);
  std::vector<Model> imported;
  const auto images = std::make_shared<ImageCache>();
  std::vector<std::function<void()>> tasks{[&] { imported = import_models(requests_, scene, images); }};
  const auto add_image = [&](std::size_t index, auto& image, auto load_file) {
    scene.sources.push_back(files_[index].path);
    tasks.emplace_back([&file = files_[index], &image, load_file] {
      try {
        image = load_file(file.path);
      } catch (const Error& error) {
        file.first_use.fail(error.what());
      }
    });
  };
  std::vector<std::string> sky_warnings;
  const auto load_sky = [&](const std::filesystem::path& file) { return load_sky_image(file, sky_warnings); };
  if (sky_) add_image(*sky_, std::get<ImageSky>(scene.environment).image, load_sky);
  // The models add theirs meanwhile, after these places.
  std::vector<ImageCache::Entry*> bitmaps(depths_.size());
  scene.bitmaps.resize(bitmaps.size());
  for (const auto& [file, bitmap] : bitmap_by_file_) {
    add_image(file, bitmaps[bitmap], [&images, depth = depths_[bitmap]](const std::filesystem::path& path) {
      return &images->decode(read_file(path), path.string(), depth);
    });
  }
  each_in_parallel(tasks.size(), [&](std::size_t i) { tasks[i](); });
  for (int i = 0; i < std::ssize(bitmaps); ++i) {
    if (bitmaps[i] != nullptr) bitmaps[i]->move_into(scene, i);
  }
  for (const auto& [name, use] : bitmap_by_array_)
    scene.bitmaps[use.second] = read_bitmap_array(use.first, depths_[use.second]);
  std::ranges::move(sky_warnings, std::back_inserter(scene.warnings));

  if (scene.animation.duration == 0) freeze_meshes(scene, 0);
  for (std::size_t i = 0; i < imported.size(); ++i) {
    require_clips(requests_[i].options.clip, {&imported[i], 1}, requests_[i].file.string());
    require_variants(requests_[i].options.variant, {&imported[i], 1}, requests_[i].file.string());
  }
  models_.resize(model_by_use_.size());
  for (const auto& [use, handle] : model_by_use_) {
    const auto [request, own_materials] = use;
    Model& model = models_[handle] = imported[request];
    if (!own_materials) drop_vertex_colors(model, scene);
    if (is_fbx_file(requests_[request].file)) stand_upright(model);
    if (scene.animation.duration == 0) hold_still(model);
  }
}

}  // namespace cutrace::scene_file
