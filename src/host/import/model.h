// Model files of every format, behind one call.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cutrace/load.h"
#include "cutrace/scene.h"
#include "host/import/image_cache.h"

namespace cutrace {

struct ModelOptions {
  bool smooth = false;         ///< Gives smooth normals to faces that have none.
  bool materials = true;       ///< If false, no material library or texture is looked for.
  std::filesystem::path root;  ///< What the model may read; see ModelRoot for the default.
  bool named_by_user = false;  ///< The model's own file may then lie outside the root, or be a link that leads there.
  std::optional<std::string> clip;     ///< The name or number of the one animation to play, if the file has any.
  std::optional<std::string> variant;  ///< One of the file's material variants, if it has any.
  bool two_sided = false;              ///< No material gets back-face culling.
  /// If false, skins, their joints and morphs keep the pose that the file stores, and so do all nodes of FBX and
  /// COLLADA.
  bool posed = true;
};

struct NamedCamera {
  std::string name;
  Camera camera;          ///< Its parent is an index into Model::objects.
  std::string lens_name;  ///< A file names both the node and the camera that it carries.
};

/// The contents of one file. Its meshes, materials, bitmaps, warnings and repairs are in the scene.
struct Model {
  std::vector<Object> objects;  ///< Parents are indices into this list.
  std::vector<NamedCamera> cameras;
  std::optional<UpAxis> up;     ///< What the file says.
  std::optional<UpAxis> front;  ///< The side that faces a viewer, which only FBX says.
  double duration = 0;          ///< The length of its animation, in seconds.
  std::vector<Clip> clips;
  std::vector<std::string> variants;  ///< The names of its material variants.
};

/// Whether the name ends as a model file's does.
bool is_model_file(const std::filesystem::path& file);

bool is_fbx_file(const std::filesystem::path& file);

/// Reads a model and stores its meshes, materials and bitmaps in the scene, but places nothing. Throws Error.
Model import_model(const std::filesystem::path& file, const ModelOptions& options, Scene& scene);

struct ModelRequest {
  std::filesystem::path file;
  ModelOptions options;
};

/// Reads the files in parallel, with the result of import_model for each in turn. Throws the first one's Error.
std::vector<Model> import_models(const std::vector<ModelRequest>& requests, Scene& scene,
                                 const std::shared_ptr<ImageCache>& images = std::make_shared<ImageCache>());

/// Throws Error, naming `files`, if a variant was chosen and none of their models has any.
void require_variants(const std::optional<std::string>& choice, std::span<const Model> models,
                      const std::string& files);

/// Adds a copy of the model's objects under `parent`, all with one `id` and, unless it is -1, one `material`.
/// Returns the index of the first.
int place_model(const Model& model, int parent, int material, std::uint32_t id, Scene& scene);

}  // namespace cutrace
