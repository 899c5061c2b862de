#include "host/job/frame_log.h"

#include <sstream>

#include "host/system/fail.h"
#include "host/system/fingerprint.h"
#include "host/system/output_file.h"
#include "host/system/read_file.h"

namespace cutrace {
namespace {

constexpr std::string_view frame_log_heading = "cutrace frames, version 1\n";

std::uint64_t frame_hash(int frame, std::uint64_t fingerprint, std::span<const std::filesystem::path> files) {
  Fingerprint hash;
  hash.add(frame, fingerprint);
  for (const std::filesystem::path& file : files) {
    std::error_code absent;
    hash.add(file_size(file, absent), last_write_time(file, absent).time_since_epoch().count());
  }
  return hash.value();
}

}  // namespace

FrameLog::FrameLog(std::filesystem::path file) : file_(std::move(file)) {
  if (!exists(file_)) return;
  const std::string text = read_file(file_);
  if (!text.starts_with(frame_log_heading)) {
    fail("{}: this is not the checkpoint of numbered frames. It is left as it is: remove it or name another",
         file_.string());
  }
  // A line that a kill cut short fails to match its frame, which is then rendered again.
  std::istringstream lines(text.substr(frame_log_heading.size()));
  for (std::string line; std::getline(lines, line);) {
    int frame = 0;
    std::uint64_t hash = 0;
    if (std::istringstream(line) >> frame >> std::hex >> hash) done_[frame] = hash;
  }
}

bool FrameLog::is_done(int frame, std::uint64_t fingerprint, std::span<const std::filesystem::path> files) {
  const std::scoped_lock lock(mutex_);
  const auto found = done_.find(frame);
  if (found != done_.end() && found->second == frame_hash(frame, fingerprint, files)) return true;
  under_way_[frame] = fingerprint;
  return false;
}

void FrameLog::record(int frame, std::span<const std::filesystem::path> files) {
  const std::scoped_lock lock(mutex_);
  if (!lines_.is_open()) {
    if (!exists(file_)) write_file(file_, frame_log_heading);
    lines_.open(file_, std::ios::app);
  }
  lines_ << fmt::format("\n{} {:016x}", frame, frame_hash(frame, under_way_.extract(frame).mapped(), files))
         << std::flush;
  if (!lines_) fail("{}: cannot write: {}", file_.string(), std::generic_category().message(errno));
}

}  // namespace cutrace
