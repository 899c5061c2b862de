#include "host/import/model.h"

#include <fmt/ranges.h>
#include <malloc.h>

#include <algorithm>
#include <map>
#include <set>
#include <span>

#include "host/import/each_in_parallel.h"
#include "host/import/file_search.h"
#include "host/import/formats.h"
#include "host/import/geometry/outline_shells.h"
#include "host/import/geometry/repair.h"
#include "host/import/geometry/skins.h"
#include "host/import/geometry/sky_dome.h"
#include "host/import/geometry/tangents.h"
#include "host/import/words.h"
#include "host/system/limits.h"
#include "host/system/read_file.h"

namespace cutrace {
namespace {

using ModelReader = void (*)(std::string, Import&);

ModelReader reader_for(const std::filesystem::path& file) {
  static const std::map<std::string, ModelReader> readers{
      {".obj", read_obj}, {".gltf", read_gltf},          {".glb", read_gltf},          {".ply", read_ply},
      {".stl", read_stl}, {".fbx", read_fbx_or_collada}, {".dae", read_fbx_or_collada}};
  const auto entry = readers.find(lower_case(file.extension().string()));
  return entry == readers.end() ? nullptr : entry->second;
}

/// An object whose mesh has no faces stays, for it may carry others.
void require_faces(Import& import) {
  bool found = false;
  for (Object& object : import.model.objects) {
    const auto* instance = std::get_if<MeshInstance>(&object.shape);
    if (instance == nullptr) continue;
    if (import.scene.meshes[instance->mesh].triangles.empty()) {
      object.shape = Group{};
    } else {
      found = true;
    }
  }
  if (!found && import.left_out.empty()) import.refuse("the file has no faces; points and lines are not drawn");
  if (!found) import.refuse("the file has no faces, only {}, which are not drawn", fmt::join(import.left_out, " and "));
  if (!import.left_out.empty()) import.warn("its {} are not drawn", fmt::join(import.left_out, " and "));
}

/// The limit leaves room to multiply transforms in floats.
void require_finite_transforms(const Import& import) {
  for (const Object& object : import.model.objects) {
    const Transform& transform = object.transform;
    const auto* instance = std::get_if<MeshInstance>(&object.shape);
    const double origin = instance != nullptr ? glm::length(import.scene.meshes[instance->mesh].origin) : 0;
    if (!(origin + glm::length(transform.scale.at(0)) + glm::length(transform.translate.at(0)) < 1e30)) {
      import.refuse("a position or a node's transform is not finite, or is beyond 1e30");
    }
  }
}

/// Names what a download often gives in place of the model.
void refuse_failed_download(std::string_view bytes, const Import& import) {
  if (bytes.empty()) import.refuse("the file is empty");
  if (bytes.starts_with("version https://git-lfs")) import.refuse("this is a Git LFS pointer; run 'git lfs pull'");
  if (bytes.starts_with("PK\3\4") || bytes.starts_with("\x1f\x8b\x08"))
    import.refuse("this is a compressed archive; unpack it first");
  const std::string head = lower_case(trimmed(without_byte_order_mark(bytes.substr(0, 64))));
  if (head.starts_with("<!doctype html") || head.starts_with("<html"))
    import.refuse("this is a web page, and not the model that it links to");
}

void read_model(Import& import) {
  const ModelReader read = reader_for(import.file);
  std::error_code error;
  // A misspelt folder is not to be blamed for its ending.
  if (!exists(std::filesystem::status(import.file, error))) import.refuse("cannot read: {}", error.message());
  if (read == nullptr) import.refuse("not a model: its name must end in .obj, .gltf, .glb, .ply, .stl, .fbx or .dae");
  import.search.root = ModelRoot(import.file, import.options.root);
  if (!import.options.named_by_user && !import.search.root.holds(import.file)) {
    import.refuse("it lies outside the folder that may be read, or links to outside; --root FOLDER allows it");
  }
  std::string bytes = read_file(import.file);
  refuse_failed_download(bytes, import);
  const bool large = bytes.size() > 8'000'000;
  read(std::move(bytes), import);
  if (!import.options.materials) {
    for (Mesh& mesh : import.scene.meshes) {
      mesh.materials = std::vector<std::int32_t>();
      mesh.colors = std::vector<glm::vec4>();
    }
  }
  for (Material& material : import.scene.materials) clamp_material(material);
  repair_meshes(import);
  for (Mesh& mesh : import.scene.meshes) finish_deformation(mesh);
  require_faces(import);
  require_finite_transforms(import);
  mark_outline_shells(import);
  light_sky_dome(import);
  add_missing_tangents(import.model.objects, import.scene);
  // What the parsers freed would otherwise stay with the process while the BVH is built.
  if (large) malloc_trim(0);
}

/// Returns a function that moves the item of a handle from one list to the other, once, and renumbers the handle.
/// Items that no handle names stay behind.
template <class T>
auto mover(std::vector<T>& from, std::vector<T>& to) {
  return [&from, &to, moved = std::vector<std::int32_t>(from.size(), -1)](std::int32_t& handle) mutable {
    if (handle < 0) return;
    if (moved[handle] < 0) moved[handle] = append(to, std::move(from[handle]));
    handle = moved[handle];
  };
}

void add_distinct(const std::vector<std::string>& notes, std::vector<std::string>& to) {
  std::set<std::string_view> seen;
  std::ranges::copy_if(notes, std::back_inserter(to),
                       [&](const std::string& note) { return seen.insert(note).second; });
}

Model move_into(Import& import, Scene& scene) {
  auto move_mesh = mover(import.scene.meshes, scene.meshes);
  auto move_material = mover(import.scene.materials, scene.materials);
  std::vector<ImageCache::Entry*> bitmaps;
  auto move_bitmap = mover(import.bitmaps, bitmaps);
  const std::size_t first_mesh = scene.meshes.size();
  const std::size_t first_material = scene.materials.size();
  for (Object& object : import.model.objects) {
    if (auto* instance = std::get_if<MeshInstance>(&object.shape)) move_mesh(instance->mesh);
  }
  for (Mesh& mesh : std::span(scene.meshes).subspan(first_mesh))
    std::ranges::for_each(mesh.materials, std::ref(move_material));
  for (Material& material : std::span(scene.materials).subspan(first_material)) {
    for (Texture& texture : material.textures) {
      move_bitmap(texture.bitmap);
      if (texture.bitmap >= 0) texture.bitmap += static_cast<int>(scene.bitmaps.size());
    }
  }
  for (ImageCache::Entry* bitmap : bitmaps) bitmap->move_into(scene, append(scene.bitmaps, {}));
  add_distinct(import.scene.warnings, scene.warnings);
  add_distinct(import.scene.repairs, scene.repairs);
  std::ranges::copy(import.model.clips, std::back_inserter(scene.clips));
  scene.sources.push_back(import.file);
  std::ranges::move(import.scene.sources, std::back_inserter(scene.sources));
  std::vector<std::filesystem::path>& missing = import.scene.missing_sources;
  std::ranges::sort(missing);
  std::ranges::unique_copy(missing, std::back_inserter(scene.missing_sources));
  return std::move(import.model);
}

}  // namespace

bool is_model_file(const std::filesystem::path& file) { return reader_for(file) != nullptr; }

bool is_fbx_file(const std::filesystem::path& file) { return lower_case(file.extension().string()) == ".fbx"; }

Model import_model(const std::filesystem::path& file, const ModelOptions& options, Scene& scene) {
  return std::move(import_models({{file, options}}, scene)[0]);
}

std::vector<Model> import_models(const std::vector<ModelRequest>& requests, Scene& scene,
                                 const std::shared_ptr<ImageCache>& images) {
  std::vector<Import> imports;
  imports.reserve(requests.size());
  for (const ModelRequest& request : requests) imports.push_back({request.file, request.options, images});
  each_in_parallel(imports.size(), [&](std::size_t i) { read_model(imports[i]); });
  std::vector<Model> models;
  models.reserve(imports.size());
  for (Import& import : imports) models.push_back(move_into(import, scene));
  return models;
}

void require_variants(const std::optional<std::string>& choice, std::span<const Model> models,
                      const std::string& files) {
  if (choice && std::ranges::all_of(models, [](const Model& model) { return model.variants.empty(); }))
    fail("{}: there is no variant '{}'; it has none", files, printable(*choice));
}

int place_model(const Model& model, int parent, int material, std::uint32_t id, Scene& scene) {
  if (scene.objects.size() + model.objects.size() > limits::objects) {
    fail("the scene has more objects than the limit of {}", limits::objects);
  }
  const int first = static_cast<int>(scene.objects.size());
  for (Object object : model.objects) {
    object.parent = object.parent < 0 ? parent : first + object.parent;
    if (material >= 0) object.material = material;
    object.id = id;
    scene.objects.push_back(std::move(object));
  }
  return first;
}

}  // namespace cutrace
