// The animations of a COLLADA file, whose channels each drive some of the numbers of one element.
#pragma once

#include "host/assimp/collada/sources.h"
#include "host/assimp/curve.h"
#include "host/assimp/deformer.h"

namespace cutrace {

class ColladaAnimation {
 public:
  /// Reads the clips that play, each from its own start. A file that names no clips is one clip. Sets the model's clips
  /// and its duration. Throws Error.
  ColladaAnimation(const pugi::xml_node& root, const ColladaIds& ids, Import& import);

  /// The matrix of a <node>, and its tracks if it moves. The parent is not set. Throws Error.
  [[nodiscard]] NodeMotion node_motion(const pugi::xml_node& node, const Import& import) const;

  /// The track of one of the numbers in a <source>, which stores that value for it.
  [[nodiscard]] Number number_track(const pugi::xml_node& source, std::size_t index, double stored) const;

 private:
  /// The curves of an element's numbers, by their places.
  struct Channels {
    std::map<std::size_t, Curve> curves;
    double end = 0;
  };

  void read_channel(const pugi::xml_node& channel, const ColladaIds& ids, double start, double end,
                    const Import& import);

  std::map<pugi::xml_node, Channels> channels_;
};

}  // namespace cutrace
