// A checkpoint is a header with a version and checksums, and then the render buffers' counts, sums and splats as they
// lie in memory.
#pragma once

#include <fstream>

#include "host/render/drawing_changes.h"
#include "host/render/identity.h"
#include "host/render/render_buffers.h"

namespace cutrace {

void save_checkpoint(const std::filesystem::path& file, const SampleIdentity& identity, RenderBuffers& buffers);

/// Reads a checkpoint in two steps, since its header may decide the settings. Both throw Error if it is damaged.
class CheckpointReader {
 public:
  explicit CheckpointReader(std::filesystem::path file);

  [[nodiscard]] const SampleIdentity& identity() const { return identity_; }
  /// Whether the release that wrote it had `RenderOptions::sampling`.
  [[nodiscard]] bool knows_sampling() const;

  /// Throws Error if the checkpoint was made with other settings.
  void check_settings(const SampleIdentity& expected) const;
  /// Throws Error if it is of another scene, or if the release that wrote it drew the scene otherwise.
  void check_scene(const SampleIdentity& expected, const ResumedRender& render) const;

  void read_samples(RenderBuffers& buffers);

 private:
  void read(std::span<char> bytes) { input_.read(bytes.data(), static_cast<std::streamsize>(bytes.size())); }
  [[noreturn]] void refuse(std::string_view cause, std::string_view other_way = "") const;

  std::filesystem::path file_;
  std::ifstream input_;
  std::uint64_t version_ = 0;
  SampleIdentity identity_;
  std::uint64_t body_checksum_ = 0;
};

}  // namespace cutrace
