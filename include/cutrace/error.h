#pragma once

#include <stdexcept>

namespace cutrace {

/// Bad input or a failed operation. The message names the file, the place and the cause.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace cutrace
