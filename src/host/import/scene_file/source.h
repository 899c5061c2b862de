#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace cutrace::scene_file {

/// A text, and the name by which messages call it.
struct Source {
  std::string name;
  std::string_view text;
};

/// Throws an Error with the name, the line and column of the byte at `offset`, the cause, and an excerpt.
[[noreturn]] void fail_at(const Source& source, std::size_t offset, std::string_view cause);

/// A user's text in quotes, short and free of control characters.
std::string in_quotes(std::string_view text);

}  // namespace cutrace::scene_file
