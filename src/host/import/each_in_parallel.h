#pragma once

#include <tbb/parallel_for.h>

#include <cstddef>
#include <exception>
#include <vector>

namespace cutrace {

/// Calls work(0) to work(count - 1). Throws what the lowest of them threw, so that no message depends on timing.
void each_in_parallel(std::size_t count, const auto& work) {
  std::vector<std::exception_ptr> failures(count);
  const auto attempt = [&](std::size_t i) {
    try {
      work(i);
    } catch (...) {
      failures[i] = std::current_exception();
    }
  };
  tbb::parallel_for(std::size_t{0}, count, attempt, tbb::simple_partitioner());
  for (const std::exception_ptr& failure : failures) {
    if (failure) std::rethrow_exception(failure);
  }
}

}  // namespace cutrace
