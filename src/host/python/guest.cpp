#include "host/python/guest.h"

#include <tbb/global_control.h>

#include <optional>

#include "host/system/fail.h"

namespace cutrace::python {
namespace {

using namespace std::chrono_literals;

// The GIL guards these. A mutex would not do, since a child could inherit it locked.
int running_calls = 0;
int pending_forks = 0;
int forks = 0;
bool forked_during_call = false;
std::optional<std::thread::id> exiting_thread;

thread_local bool inside_call = false;

void sleep_without_gil() {
  const nb::gil_scoped_release release;
  std::this_thread::sleep_for(1ms);
}

/// The wait has a limit, since a long render must not hold up a fork that has nothing to do with it.
void wait_for_other_calls() {
  const auto deadline = std::chrono::steady_clock::now() + 5s;
  while (running_calls > (inside_call ? 1 : 0) && std::chrono::steady_clock::now() < deadline) sleep_without_gil();
}

/// A daemon thread that asked for the GIL after the interpreter has gone would abort the process.
void end_thread_if_exiting() {
  if (!exiting_thread || exiting_thread == std::this_thread::get_id()) return;
  PyErr_SetNone(PyExc_SystemExit);
  throw nb::python_error();
}

}  // namespace

void before_fork() {
  ++pending_forks;
  wait_for_other_calls();
  if (running_calls > 0) return;
  // Ending oneTBB's threads lets both processes start new ones. It fails while another thread that has rendered
  // lives. The child then works on one thread, which is safe once the others sleep and hold no lock.
  tbb::task_scheduler_handle scheduler(tbb::attach{});
  if (!tbb::finalize(scheduler, std::nothrow)) std::this_thread::sleep_for(20ms);
}

void after_fork_in_parent() { --pending_forks; }

void after_fork_in_child() {
  forked_during_call |= running_calls > 0;
  running_calls = inside_call ? 1 : 0;
  pending_forks = 0;
  ++forks;
}

void before_exit() {
  exiting_thread = std::this_thread::get_id();
  wait_for_other_calls();
}

int fork_depth() { return forks; }

NativeCall::NativeCall() {
  if (forked_during_call) {
    fail(
        "this process was forked while cutrace was at work, and cannot use it: fork between calls, or start workers "
        "with the method 'spawn'");
  }
  if (inside_call) fail("cutrace cannot be called from `progress` or a signal handler while it renders");
  while (pending_forks > 0) sleep_without_gil();
  end_thread_if_exiting();
  inside_call = true;
  ++running_calls;
  python_thread_ = PyEval_SaveThread();
}

NativeCall::~NativeCall() {
  PyEval_RestoreThread(python_thread_);
  --running_calls;
  inside_call = false;
}

bool NativeCall::go_on(nb::handle progress, double fraction) {
  if (std::this_thread::get_id() != caller_) return true;
  // Taking the GIL from a busy thread costs up to 5 ms.
  if (interruption_ || std::chrono::steady_clock::now() - last_check_ < 50ms) return !interruption_;
  PyEval_RestoreThread(python_thread_);
  try {
    end_thread_if_exiting();
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    if (!progress.is_none()) progress(fraction);
  } catch (...) {
    interruption_ = std::current_exception();
  }
  python_thread_ = PyEval_SaveThread();
  last_check_ = std::chrono::steady_clock::now();
  return !interruption_;
}

}  // namespace cutrace::python
