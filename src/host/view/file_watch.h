#pragma once

#include <filesystem>
#include <map>
#include <span>
#include <utility>

namespace cutrace::view {

/// Notices that files have changed, appeared or gone. It polls, since inotify misses writes to a network file system.
class FileWatch {
 public:
  /// A file that is watched already keeps its earlier state, so that a change since then is not missed.
  void add(std::span<const std::filesystem::path> files);

  /// Whether any file differs from when it was added, or from the last call.
  bool changed();

 private:
  using Stamp = std::pair<std::filesystem::file_time_type, std::uintmax_t>;
  static Stamp stamp_of(const std::filesystem::path& file);

  std::map<std::filesystem::path, Stamp> stamps_;
};

}  // namespace cutrace::view
