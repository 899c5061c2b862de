// CUDA cannot work in a process that was forked after it had started.
#pragma once

#include "host/render/devices.h"

namespace cutrace::python {

/// Throws an Error that says what to do, if the process lies deeper in forks than the one that started CUDA.
void refuse_gpu_after_fork(int depth_at_start);

/// As `open_devices`, but where a fork is why a GPU cannot be used, the error or the warning says so.
Devices open_devices_after_forks(const std::string& choice);

/// Lets an object go without ending it. A GPU's threads do not exist in a child, where its destructor would wait for
/// them for ever.
template <class T>
void abandon(T object) {
  static_cast<void>(new T(std::move(object)));
}

}  // namespace cutrace::python
