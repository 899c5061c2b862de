#pragma once

#include <fmt/core.h>

#include <utility>

#include "cutrace/error.h"

namespace cutrace {

/// The fault lies in what was asked for, and not in a file or the machine.
class UsageError : public Error {
 public:
  using Error::Error;
};

template <class... Args>
[[noreturn]] void fail_usage(fmt::format_string<Args...> message, Args&&... args) {
  throw UsageError(fmt::format(message, std::forward<Args>(args)...));
}

}  // namespace cutrace
