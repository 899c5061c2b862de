// Turns the skins and morphs of a file into a mesh's Deformation.
#pragma once

#include <span>
#include <vector>

#include "host/import/import.h"

namespace cutrace {

struct VertexWeight {
  std::uint32_t vertex = 0;
  std::uint32_t joint = 0;
  double weight = 0;
};

/// A skin as a reader finds it.
struct FileSkin {
  /// Here a joint's `bone` is one of the model's objects, or -1 for the model's own space.
  std::vector<Joint> joints;
  std::vector<VertexWeight> weights;  ///< In any order and of any sum. The vertices and the joints must be in range.
  std::uint32_t default_joint = 0;    ///< It carries the vertices that have no weight.
};

/// Gives the mesh the skin. Returns the object that must be the parent of those that show the mesh, or -1. That is the
/// lowest one that carries all joints in use, so that a motion of the whole body is no deformation. Throws Error.
int bind_skin(FileSkin skin, Mesh& mesh, const Import& import);

/// Refuses a file whose morph targets would move more vertices than the limit.
void check_morph_offsets(std::size_t count, const Import& import);

/// Adds an offset to a target, unless it is zero or not finite. Vertices must come in rising order.
void add_morph_offset(const MorphOffset& offset, MorphTarget& target);

/// Returns for each vertex a hash of how it is deformed, or nothing for a mesh with no deformation.
std::vector<std::uint64_t> deformation_keys(const Mesh& mesh);

/// Turns the faces that a skin mirrors at time 0, and freezes a mesh whose deformation has no keys.
void finish_deformation(Mesh& mesh);

}  // namespace cutrace
