#include "host/view/file_watch.h"

namespace cutrace::view {

FileWatch::Stamp FileWatch::stamp_of(const std::filesystem::path& file) {
  std::error_code absent;
  return {last_write_time(file, absent), file_size(file, absent)};
}

void FileWatch::add(std::span<const std::filesystem::path> files) {
  for (const std::filesystem::path& file : files) stamps_.emplace(file, stamp_of(file));
}

bool FileWatch::changed() {
  bool any = false;
  for (auto& [file, stamp] : stamps_) {
    const Stamp before = std::exchange(stamp, stamp_of(file));
    any |= before != stamp;
  }
  return any;
}

}  // namespace cutrace::view
