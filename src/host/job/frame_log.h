#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <map>
#include <mutex>
#include <span>

namespace cutrace {

/// The frames that a run has finished, so that it can go on after an interruption. Each has a line with a hash of all
/// that decided it and of its files' sizes and times: a frame counts as done only while all of that is the same.
/// Several threads may use one.
class FrameLog {
 public:
  /// Throws Error if the file is there and is no frame log.
  explicit FrameLog(std::filesystem::path file);

  /// `files` are the frame's outputs.
  bool is_done(int frame, std::uint64_t fingerprint, std::span<const std::filesystem::path> files);

  /// Notes a frame that `is_done` was asked about, once its files are written.
  void record(int frame, std::span<const std::filesystem::path> files);

 private:
  std::filesystem::path file_;
  std::mutex mutex_;
  std::map<int, std::uint64_t> done_;
  std::map<int, std::uint64_t> under_way_;
  std::ofstream lines_;
};

}  // namespace cutrace
