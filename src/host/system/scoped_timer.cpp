#include "host/system/scoped_timer.h"

#include <nvtx3/nvToolsExt.h>

namespace cutrace {

ScopedTimer::ScopedTimer(const char* name) { nvtxRangePushA(name); }

ScopedTimer::~ScopedTimer() { nvtxRangePop(); }

}  // namespace cutrace
