#pragma once

#include <string>
#include <string_view>

namespace cutrace::view {

/// Returns 128 bits from the system's random source, in hexadecimal. Throws Error.
std::string make_token();

/// Compares in a time that does not tell how much of a guess was right.
bool matches_token(std::string_view guess, std::string_view token);

}  // namespace cutrace::view
