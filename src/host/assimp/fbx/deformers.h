#pragma once

#include "host/assimp/fbx/animation.h"

namespace cutrace {

using FbxDeformers = std::map<const FbxObject*, Deformer>;

/// Reads the skin and the blend shapes of each Geometry whose shape they change.
FbxDeformers read_fbx_deformers(std::span<const FbxNode> nodes, std::span<const NodeMotion> motions,
                                const FbxAnimation& animation);

}  // namespace cutrace
