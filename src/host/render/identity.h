// The one answer to what decides a picture. Checkpoints, numbered frames and data sets all ask here whether what they
// have stored may be kept. The hashes are stored too, so they must not change from one release to the next: a new
// setting may count only where it differs from its default.
#pragma once

#include <span>

#include "cutrace/context.h"
#include "cutrace/save.h"
#include "host/render/scene_fingerprint.h"
#include "host/system/fingerprint.h"

namespace cutrace {

/// What two renders must have in common for their samples to add up. The number of samples is no part of it.
struct SampleIdentity {
  std::uint64_t scene = 0;
  std::uint64_t settings = 0;
};

/// `scene` is the scene's fingerprint. With no views, the scene's own camera is in use.
SampleIdentity sample_identity(std::uint64_t scene, std::span<const View> views, const FilmSettings& film,
                               const RenderOptions& options);

/// The fingerprint of a scene under other lighting than its own.
std::uint64_t with_lightings(std::uint64_t scene, std::span<const ViewLighting> lightings);

/// Returns the options without those that change nothing in this scene, and so must not change its hashes.
RenderOptions options_in_effect(const Scene& scene, RenderOptions options);

/// Returns the film with the defaults that a stored render was begun with, where an earlier release had other ones.
FilmSettings with_defaults_of(const SampleIdentity& stored, FilmSettings film, const RenderOptions& options);

/// Adds all the settings that decide a Picture.
void add_picture_settings(Fingerprint& hash, const FilmSettings& film, const RenderOptions& options);

/// Adds what else decides the file that a Picture is saved to.
void add_file_settings(Fingerprint& hash, const SaveOptions& options);

/// A hash for each frame of an animation. An edit to a key changes only those of the frames that the key affects.
class FrameFingerprints {
 public:
  /// The scene must outlive this.
  FrameFingerprints(const Scene& scene, const RenderOptions& options);

  [[nodiscard]] std::uint64_t of(int frame) const;

 private:
  Animation animation_;
  Fingerprint constant_;
  AnimatedValues animated_;
};

}  // namespace cutrace
