#pragma once

#include <cstddef>
#include <functional>

namespace cutrace {

/// Runs `body(0)` to `body(count - 1)` at once, the first on this thread, and waits for all: for work that blocks,
/// which must not hold oneTBB's threads. If one throws, `stop` should make the others return, and the exception is
/// then thrown here.
void run_together(std::size_t count, const std::function<void(std::size_t)>& body,
                  const std::function<void()>& stop = {});

}  // namespace cutrace
