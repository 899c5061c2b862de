#pragma once

#include <chrono>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

namespace cutrace {

/// Messages and the progress bar, on standard error. Several threads may use one.
class Console {
 public:
  Console();
  ~Console();

  void be_quiet() { quiet_ = true; }

  void note(std::string_view text);
  void warn(std::string_view text);
  void error(std::string_view text);

  /// Draws a bar with the time left, on a terminal only. The next message takes its place.
  void progress(double fraction);

 private:
  using Clock = std::chrono::steady_clock;
  struct Progress {
    Clock::time_point time;
    double fraction = 0;
  };

  void print(std::string_view label, std::string_view text);
  void erase_bar();

  std::mutex mutex_;
  bool quiet_ = false;
  bool terminal_ = false;
  bool bar_shown_ = false;
  std::optional<Progress> first_;  // The time left is estimated from here, since a resumed render does not start at 0.
  Progress drawn_;
};

/// Prints a command's result on standard output. Throws Error if it cannot be written.
void print_result(std::string_view text);

/// A count with its noun, such as "1 sample" or "2.5 samples".
std::string counted(double count, std::string_view noun);

/// A duration for people, such as "0.25 s", "42 s", "3 min 05 s" or "2 h 10 min".
std::string format_seconds(double seconds);

}  // namespace cutrace
