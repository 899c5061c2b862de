#include "host/python/forked_gpu.h"

#include <atomic>

#include "host/python/guest.h"
#include "host/system/fail.h"
#include "host/system/usage_error.h"

namespace cutrace::python {
namespace {

constexpr std::string_view started_before_fork = "CUDA was started before this process was forked";
constexpr std::string_view ways_out =
    "render with Renderer('cpu') here, or start workers with the method 'spawn', as in "
    "DataLoader(multiprocessing_context='spawn')";

/// The depth of forks at which this module first opened a GPU, or -1.
std::atomic<int> first_gpu_depth = -1;

std::string fork_problem() { return fmt::format("{}, and cannot work in it: {}", started_before_fork, ways_out); }

}  // namespace

void refuse_gpu_after_fork(int depth_at_start) {
  if (fork_depth() != depth_at_start) throw Error(fork_problem());
}

Devices open_devices_after_forks(const std::string& choice) {
  const bool names_gpu = choice.find("cuda") != std::string::npos;
  const int depth = first_gpu_depth;
  if (depth >= 0 && names_gpu) refuse_gpu_after_fork(depth);
  if (depth >= 0 && depth != fork_depth() && choice == "auto") return {open_devices("cpu").all, {fork_problem()}};

  // Another library may have started CUDA, which then reports no more than an error of initialisation.
  const std::string hint = fmt::format(". If {}, it cannot work here: {}", started_before_fork, ways_out);
  try {
    Devices devices = open_devices(choice);
    if (devices.all.front()->traits().gpu >= 0) first_gpu_depth = fork_depth();
    if (fork_depth() > 0 && !devices.warnings.empty()) devices.warnings.back() += hint;
    return devices;
  } catch (const UsageError&) {
    throw;
  } catch (const Error& error) {
    fail("{}{}", error.what(), fork_depth() > 0 ? hint : "");
  }
}

}  // namespace cutrace::python
