#pragma once

#include <sys/types.h>

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "host/system/descriptor.h"

namespace cutrace {

/// One run of the ffmpeg program, started without a shell and fed through its standard input. Its errors are thrown
/// as an Error that starts with `subject`. If it is not finished, it is killed.
class Ffmpeg {
 public:
  Ffmpeg(std::vector<std::string> arguments, std::string subject);
  Ffmpeg(const Ffmpeg&) = delete;
  Ffmpeg& operator=(const Ffmpeg&) = delete;
  ~Ffmpeg();

  void feed(std::span<const std::uint8_t> bytes);
  void finish();

 private:
  int wait();
  [[noreturn]] void report(int status) const;

  std::string subject_;
  Descriptor input_;
  Descriptor messages_;
  pid_t process_ = 0;
};

}  // namespace cutrace
