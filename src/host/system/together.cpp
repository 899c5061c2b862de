#include "host/system/together.h"

#include <exception>
#include <mutex>
#include <thread>
#include <vector>

namespace cutrace {

void run_together(std::size_t count, const std::function<void(std::size_t)>& body, const std::function<void()>& stop) {
  std::exception_ptr failure;
  std::once_flag first_failure;
  const auto guarded = [&](std::size_t index) {
    try {
      body(index);
    } catch (...) {
      std::call_once(first_failure, [&] { failure = std::current_exception(); });
      if (stop) stop();
    }
  };
  {
    std::vector<std::jthread> threads;
    for (std::size_t index = 1; index < count; ++index) threads.emplace_back(guarded, index);
    guarded(0);
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace cutrace
