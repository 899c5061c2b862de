// The light under which each frame of a data set is rendered.
#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "host/job/dataset/sky_library.h"

namespace cutrace {

/// The last two have the lamps of those pipelines.
enum class LightingKind : std::uint8_t { studio, random, trellis, zero123 };

struct LightingPlan {
  LightingKind kind = LightingKind::studio;
  /// A sky that is chosen here takes the place of the kind's own.
  std::shared_ptr<SkyLibrary> skies = std::make_shared<SkyLibrary>();
  double rotate = 0;  ///< Degrees about +Z.
  int draws = 1;      ///< The frames for each camera.

  /// Whether the sky is the studio or an image, which looks different when it is turned.
  [[nodiscard]] bool has_sky_image() const;
  /// Whether the frames of one model differ in their light.
  [[nodiscard]] bool varies() const;
};

struct FrameLighting {
  SkyChoice sky;
  double rotate = 0;        ///< Degrees about +Z.
  std::vector<Lamp> lamps;  ///< With +Z up.
};

/// What is drawn depends only on the model's name, the frame's number, the seed and the direction of the frame's
/// camera.
FrameLighting plan_lighting(const LightingPlan& plan, std::string_view name, int frame, const glm::dvec3& toward_camera,
                            std::uint64_t seed);

/// The same light for the renderer. Throws Error if its sky cannot be read.
ViewLighting view_lighting(const FrameLighting& lighting, SkyLibrary& skies);

}  // namespace cutrace
