// What moves in a COLLADA file. Assimp reads skins, morphs and animations without checking them, and leaves out much,
// so they are read here and taken out of the document.
#pragma once

#include "host/assimp/collada/animation.h"

namespace cutrace {

struct ColladaMotion {
  std::vector<NodeMotion> nodes;       ///< Empty for a file with no controller and no animation.
  std::map<std::string, int> node_of;  ///< By a node's id, which is its name in Assimp.
  std::map<int, Deformer> deformers;   ///< By the node that shows the mesh.
};

/// Gives every node an id of its own, and puts a node with a plain mesh in the place of each controller. Sets the
/// model's clips and its duration. Throws Error.
ColladaMotion take_motion(pugi::xml_node root, Import& import);

}  // namespace cutrace
