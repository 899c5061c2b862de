#include "host/cli/console.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <system_error>
#include <utility>

#include "host/system/fail.h"

namespace cutrace {
namespace {

/// Replaces control characters, so that a name from a file cannot send escape sequences to the terminal.
std::string without_controls(std::string_view text) {
  std::string shown(text);
  std::ranges::replace_if(shown, [](unsigned char c) { return (c < ' ' && c != '\n' && c != '\t') || c == 0x7f; }, '?');
  return shown;
}

void to_standard_error(const std::string& text) { std::fwrite(text.data(), 1, text.size(), stderr); }

}  // namespace

Console::Console() : terminal_(isatty(STDERR_FILENO) != 0) {}

Console::~Console() { erase_bar(); }

void Console::note(std::string_view text) {
  if (!quiet_) print("", text);
}

void Console::warn(std::string_view text) { print("cutrace: warning: ", text); }

void Console::error(std::string_view text) { print("cutrace: ", text); }

void Console::print(std::string_view label, std::string_view text) {
  const std::scoped_lock lock(mutex_);
  erase_bar();
  to_standard_error(fmt::format("{}{}\n", label, without_controls(text)));
}

void Console::erase_bar() {
  if (std::exchange(bar_shown_, false)) to_standard_error("\r\033[K");
}

void Console::progress(double fraction) {
  using namespace std::chrono_literals;
  if (quiet_ || !terminal_) return;
  const std::scoped_lock lock(mutex_);
  const Progress now{Clock::now(), std::clamp(fraction, drawn_.fraction, 1.0)};
  if (!first_) first_ = drawn_ = now;
  if (now.time - drawn_.time < 100ms || now.fraction <= first_->fraction) return;
  drawn_ = now;
  const double left = std::chrono::duration<double>(now.time - first_->time).count() * (1 - now.fraction) /
                      (now.fraction - first_->fraction);
  constexpr int width = 30;
  to_standard_error(fmt::format("\r[{:<{}}] {:3.0f}%  {} left\033[K",
                                std::string(static_cast<std::size_t>(now.fraction * width), '#'), width,
                                100 * now.fraction, format_seconds(left)));
  bar_shown_ = true;
}

void print_result(std::string_view text) {
  const std::string shown = without_controls(text);
  if (std::fwrite(shown.data(), 1, shown.size(), stdout) != shown.size() || std::fflush(stdout) != 0) {
    fail("standard output: cannot write: {}", std::generic_category().message(errno));
  }
}

std::string counted(double count, std::string_view noun) {
  return fmt::format("{:.10g} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string format_seconds(double seconds) {
  if (seconds < 10) return fmt::format("{:.{}f} s", seconds, seconds < 1 ? 2 : 1);
  const auto whole = static_cast<std::int64_t>(std::min(seconds + 0.5, 1e15));
  if (whole < 60) return fmt::format("{} s", whole);
  if (whole < 3600) return fmt::format("{} min {:02} s", whole / 60, whole % 60);
  return fmt::format("{} h {:02} min", whole / 3600, whole / 60 % 60);
}

}  // namespace cutrace
