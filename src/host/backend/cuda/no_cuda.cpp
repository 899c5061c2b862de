#include "host/backend/device.h"
#include "host/system/fail.h"

namespace cutrace {

GpuSurvey survey_gpus() { return {.problem = "this program was built without CUDA"}; }

std::unique_ptr<Device> open_gpu(int index) { fail("cuda:{}: {}", index, survey_gpus().problem); }

}  // namespace cutrace
