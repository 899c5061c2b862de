#pragma once

namespace cutrace {

/// A program's main() calls this first. If the program was started as a worker, it serves its parent and exits.
/// Otherwise it makes this program the one that is started as a worker, and returns.
void serve_if_worker(int argc, const char* const* argv);

}  // namespace cutrace
