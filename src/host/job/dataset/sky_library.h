#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <mutex>
#include <optional>

#include "cutrace/lighting.h"
#include "host/job/inputs.h"
#include "host/system/fingerprint.h"

namespace cutrace {

/// A constant radiance, an image's file, or with no value the studio.
using SkyChoice = std::optional<EnvironmentChoice>;

/// The skies of a data set. Each is read and prepared once for all models, as long as they fit in a quarter of the
/// machine's memory. Any thread may use it.
class SkyLibrary {
 public:
  using Warn = std::function<void(const std::string&)>;

  /// A path may be a folder, of which the .hdr and .exr files count. Throws Error if it has none, or if the path is a
  /// file that cannot be read.
  explicit SkyLibrary(SkyChoice choice = {}, Warn warn = {});

  [[nodiscard]] const SkyChoice& choice() const { return choice_; }
  /// Sorted, and empty unless a folder was chosen.
  [[nodiscard]] const std::vector<std::filesystem::path>& folder_files() const { return folder_files_; }

  /// Adds the choice by its content, wherever it lies.
  void add_to(Fingerprint& hash) const;

  /// Reads all of a folder now, so that a damaged file is found before any view depends on the list. Throws Error.
  void read_folder();

  /// Throws Error.
  PreparedSky prepared(const SkyChoice& sky);

 private:
  struct Entry {
    std::mutex mutex;
    std::optional<PreparedSky> sky;
    bool was_read = false;
  };

  [[nodiscard]] Environment read(const std::filesystem::path& file, bool with_warnings) const;

  SkyChoice choice_;
  Warn warn_;
  std::optional<Environment> single_file_;
  std::vector<std::filesystem::path> folder_files_;
  Fingerprint folder_content_;
  std::mutex mutex_;
  std::map<std::filesystem::path, Entry> entries_;  // The studio has the empty path.
  std::atomic<std::size_t> held_bytes_ = 0;
};

}  // namespace cutrace
