#include "host/system/stage.h"

#include <nvtx3/nvToolsExt.h>

namespace cutrace {

Stage::Stage(const char* name) { nvtxRangePushA(name); }

Stage::~Stage() { nvtxRangePop(); }

}  // namespace cutrace
