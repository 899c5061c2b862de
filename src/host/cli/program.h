#pragma once

#include "host/cli/command.h"

namespace cutrace {

/// Runs the command that the words name, reports any failure, and returns the exit status.
int run_program(int argc, const char* const* argv, const Commands& commands);

}  // namespace cutrace
