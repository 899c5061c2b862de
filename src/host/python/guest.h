// What the module owes the process that hosts it: the GIL, Ctrl-C, forks, and an orderly exit.
#pragma once

#include <nanobind/nanobind.h>

#include <chrono>
#include <exception>
#include <thread>

namespace cutrace::python {

namespace nb = nanobind;

/// Python calls these, with the GIL, around a fork and at its exit.
void before_fork();
void after_fork_in_parent();
void after_fork_in_child();
void before_exit();

/// How many forks lie between this process and the one that imported the module. CUDA survives none.
int fork_depth();

/// While it lives the GIL is released, and a fork or an exit waits. All work of the renderer is done inside one, since
/// a child could otherwise inherit a lock that is held.
class NativeCall {
 public:
  NativeCall();
  NativeCall(const NativeCall&) = delete;
  NativeCall& operator=(const NativeCall&) = delete;
  ~NativeCall();

  /// Runs Python's signal handlers and tells `progress`, which may be None, at most twenty times a second. Returns
  /// false if the work should stop. Any thread may call it.
  bool go_on(nb::handle progress, double fraction);

  /// Throws what made `go_on` return false.
  [[noreturn]] void throw_interruption() const { std::rethrow_exception(interruption_); }

 private:
  PyThreadState* python_thread_;
  std::thread::id caller_ = std::this_thread::get_id();
  std::chrono::steady_clock::time_point last_check_ = std::chrono::steady_clock::now();
  std::exception_ptr interruption_;
};

}  // namespace cutrace::python
