#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "host/system/child.h"
#include "host/system/descriptor.h"

namespace cutrace {

/// One run of the ffmpeg program, started without a shell and fed through its standard input. Its errors are thrown
/// as an Error that starts with `subject`. If it is not finished, it is killed.
class Ffmpeg {
 public:
  Ffmpeg(std::vector<std::string> arguments, std::string subject);

  void feed(std::span<const std::uint8_t> bytes);
  void finish();

  /// Throws an Error with the cause and with what ffmpeg printed.
  [[noreturn]] void refuse(const std::string& cause) const;

 private:
  int wait();
  [[nodiscard]] std::string messages() const;
  [[noreturn]] void report(int status) const;

  std::string subject_;
  Descriptor input_;
  Descriptor messages_;
  Child process_;  ///< It is declared last, so that ffmpeg is killed before its input is closed.
};

}  // namespace cutrace
