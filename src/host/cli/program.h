#pragma once

#include <tbb/global_control.h>

#include <memory>

#include "host/cli/command.h"

namespace cutrace {

/// Applies `--threads` for as long as the result lives.
std::unique_ptr<tbb::global_control> limit_threads(const Arguments& arguments);

/// Runs the command that the words name, reports any failure, and returns the exit status.
int run_program(int argc, const char* const* argv, const Commands& commands);

}  // namespace cutrace
