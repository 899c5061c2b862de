#pragma once

#include <string>

#include "cutrace/error.h"

namespace cutrace {

/// The message with which `work` fails, or "accepted".
template <class Work>
std::string message_of(const Work& work) {
  try {
    static_cast<void>(work());
  } catch (const Error& error) {
    return error.what();
  }
  return "accepted";
}

}  // namespace cutrace
