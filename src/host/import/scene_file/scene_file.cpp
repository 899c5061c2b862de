#include "host/import/scene_file/scene_file.h"

#include <tuple>
#include <utility>

#include "cutrace/load.h"
#include "host/import/geometry/tangents.h"
#include "host/import/scene_file/draft.h"
#include "host/import/scene_file/settings.h"
#include "host/system/read_file.h"

namespace cutrace {

Scene parse_scene_source(const scene_file::Source& source, const std::filesystem::path& folder,
                         const std::filesystem::path& root, bool two_sided) {
  using namespace scene_file;
  const JsonTree tree = parse_json(source);
  Fields fields{Json(tree)};
  if (const auto schema = fields.find("$schema")) std::ignore = schema->string();
  const auto film = fields.find("film");
  const auto camera = fields.find("camera");
  const auto environment = fields.find("environment");
  const auto animation = fields.find("animation");
  const auto named_materials = fields.find("materials");
  const auto objects = fields.find("objects");
  fields.finish();

  Scene scene;
  scene.sources.emplace_back(source.name);
  Assets assets(folder, root, two_sided);
  MaterialReader materials(scene, assets);
  Draft draft;
  if (film) scene.film = read_film(*film);
  if (animation) scene.animation = read_animation(*animation);
  if (environment) scene.environment = read_environment(*environment, assets);
  if (named_materials) materials.read_named(*named_materials);
  if (objects) draft = read_objects(*objects, materials, assets);
  if (camera) scene.camera = read_camera(*camera, scene.animation, draft.names);

  assets.load(scene);
  expand(std::move(draft), assets, materials, scene);
  materials.settle_channels();
  add_missing_tangents(scene.objects, scene);
  return scene;
}

Scene parse_scene(std::string_view text, const std::filesystem::path& file, const std::filesystem::path& root,
                  bool two_sided) {
  return parse_scene_source({file.string(), text}, file.parent_path(), root, two_sided);
}

Mesh parse_mesh(const scene_file::Source& source) {
  using namespace scene_file;
  const JsonTree tree = parse_json(source);
  Fields fields{Json(tree)};
  const MeshArrays arrays(fields);
  bool smooth = false;
  fields.read("smooth", smooth);
  fields.finish({"positions", "triangles"});
  return arrays.read(smooth);
}

FilmSettings parse_film(const scene_file::Source& source, const FilmSettings& film) {
  const scene_file::JsonTree tree = parse_json(source);
  return read_film(scene_file::Json(tree), film);
}

Camera parse_camera(const scene_file::Source& source) {
  const scene_file::JsonTree tree = parse_json(source);
  return read_camera(scene_file::Json(tree), {}, {});
}

Scene load_scene(const std::filesystem::path& file, const std::filesystem::path& root, bool two_sided) {
  std::error_code unreadable;
  if (const std::uintmax_t bytes = file_size(file, unreadable); !unreadable) scene_file::check_file_size(file, bytes);
  return parse_scene(read_file(file), file, root, two_sided);
}

}  // namespace cutrace
