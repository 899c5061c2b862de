#include "host/import/scene_file/assets.h"

#include <tbb/parallel_for.h>
#include <tbb/partitioner.h>

#include <algorithm>
#include <functional>
#include <string>
#include <system_error>

#include "cutrace/error.h"
#include "cutrace/load.h"
#include "host/import/image_file.h"
#include "host/import/merge.h"

namespace cutrace::scene_file {
namespace {

struct LoadTask {
  Json place;
  std::function<void()> work;
  std::optional<std::string> error;
};

/// Which error is told does not depend on which thread came first.
void run_all(std::vector<LoadTask>& tasks) {
  const auto run = [&](std::size_t i) {
    try {
      tasks[i].work();
    } catch (const Error& error) {
      tasks[i].error = error.what();
    }
  };
  tbb::parallel_for(std::size_t{0}, tasks.size(), run, tbb::simple_partitioner());
  for (const LoadTask& task : tasks) {
    if (task.error) task.place.fail(*task.error);
  }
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

int Assets::name_bitmap(Json file) {
  return bitmap_by_file_.try_emplace(file_index(file), static_cast<int>(bitmap_by_file_.size())).first->second;
}

int Assets::name_model(Json file, bool smooth, bool own_materials) {
  const std::size_t index = file_index(file);
  const auto [entry, added] = model_by_file_.try_emplace({index, smooth}, static_cast<int>(models_.size()));
  if (added) models_.push_back({index, {.smooth = smooth, .materials = false}});
  models_[entry->second].options.materials |= own_materials;
  return entry->second;
}

void Assets::name_sky(Json file) { sky_ = file_index(file); }

void Assets::load(Scene& scene) {
  std::vector<LoadTask> tasks;
  const auto add_task = [&](std::size_t index, auto work) {
    tasks.push_back({files_[index].first_use, [work, &path = files_[index].path] { work(path); }});
  };
  std::vector<Scene> parts(models_.size());
  for (std::size_t i = 0; i < models_.size(); ++i) {
    add_task(models_[i].file,
             [&, i](const auto& path) { models_[i].model = import_model(path, models_[i].options, parts[i]); });
  }
  if (sky_) add_task(*sky_, [&](const auto& path) { std::get<ImageSky>(scene.environment).image = load_image(path); });
  scene.bitmaps.resize(bitmap_by_file_.size());
  for (const auto& entry : bitmap_by_file_) {
    add_task(entry.first, [&](const auto& path) { scene.bitmaps[entry.second] = load_bitmap(path); });
  }
  run_all(tasks);
  for (std::size_t i = 0; i < models_.size(); ++i) {
    merge_model(std::move(parts[i]), models_[i].model, scene);
    if (scene.animation.duration == 0) hold_still(models_[i].model);
  }
}

}  // namespace cutrace::scene_file
