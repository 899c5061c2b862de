#include "host/view/token.h"

#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>

#include "host/system/fail.h"

namespace cutrace::view {

std::string make_token() {
  std::array<unsigned char, 16> bytes{};
  if (getentropy(bytes.data(), bytes.size()) != 0) fail("the system gave no random token: {}", std::strerror(errno));
  return fmt::format("{:02x}", fmt::join(bytes, ""));
}

bool matches_token(std::string_view guess, std::string_view token) {
  if (guess.size() != token.size()) return false;
  volatile int differences = 0;  // It is volatile so that the compiler cannot leave the loop early.
  for (std::size_t i = 0; i < token.size(); ++i) differences = differences | (guess[i] ^ token[i]);
  return differences == 0;
}

}  // namespace cutrace::view
