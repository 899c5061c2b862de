#pragma once

#include <tbb/concurrent_queue.h>

#include <future>
#include <thread>
#include <vector>

namespace cutrace {

/// Threads of its own that run tasks in the order given: for work that blocks, or that must stay off the caller's
/// thread. The destructor waits for the tasks that are left.
class ThreadPool {
 public:
  explicit ThreadPool(std::size_t threads) {
    for (std::size_t number = 0; number < threads; ++number) {
      threads_.emplace_back([this, number] {
        for (Task task; tasks_.pop(task), task.valid(); task = {}) task(number);
      });
    }
  }
  ~ThreadPool() {
    for (std::size_t i = 0; i < threads_.size(); ++i) tasks_.push({});
  }

  /// The task is called with the number of the thread that runs it. The future passes on what it throws.
  template <class Function>
  std::future<void> submit(Function function) {
    // The function is moved out to run, so that what it holds is let go even while the future lives.
    Task task([held = std::move(function)](std::size_t number) mutable { Function(std::move(held))(number); });
    std::future<void> done = task.get_future();
    tasks_.push(std::move(task));
    return done;
  }

 private:
  using Task = std::packaged_task<void(std::size_t)>;

  tbb::concurrent_bounded_queue<Task> tasks_;
  std::vector<std::jthread> threads_;
};

}  // namespace cutrace
