// COLLADA. Assimp reads all but what moves, once the file is rewritten.
#pragma once

#include <map>
#include <pugixml.hpp>
#include <set>

#include "host/assimp/collada/controllers.h"
#include "host/assimp/reader.h"

namespace cutrace {

class ColladaFile : public AssimpFile {
 public:
  /// Throws Error for a file that is cut short.
  ColladaFile(std::string_view text, Import& import);

  std::string for_assimp() override;
  glm::dmat4 read_space() override;
  NodeContent read_node(const aiScene& scene, const aiNode& source) override;

 private:
  int read_material(const aiScene& scene, unsigned index);

  Import& import_;
  pugi::xml_document document_;
  ColladaMotion motion_;
  std::map<unsigned, int> materials_;
  std::set<std::string> sent_;  ///< The embedded images that a request holds already.
};

}  // namespace cutrace
