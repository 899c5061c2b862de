#pragma once

#include <set>

#include "host/assimp/fbx/shaders.h"
#include "host/import/assimp_import.h"

namespace cutrace {

/// Finds the images behind an FBX file's textures.
class FbxTextures {
 public:
  FbxTextures(const FbxDocument& document, Import& import);

  /// Returns a request for the map's image, with no material yet. A texture that is made of others stands for
  /// the first image among them. `second_uv_set` is the name of the mesh's second set of texture coordinates.
  std::optional<TextureRequest> request(const FbxMap& map, std::string_view second_uv_set);

 private:
  const FbxDocument& document_;
  Import& import_;
  std::map<std::string_view, const FbxRecord*> embedded_;  ///< Each embedded image, by the name of its file.
  std::set<std::string_view> sent_;
};

}  // namespace cutrace
