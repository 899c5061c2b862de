#include <fmt/core.h>

#include <filesystem>

#include "device/cuda/kernels.h"
#include "host/backend/device.h"

namespace cutrace {
namespace {

std::string version_text(int version) { return fmt::format("{}.{}", version / 1000, version % 1000 / 10); }

GpuSurvey::Gpu describe_gpu(int index) {
  cudaDeviceProp properties{};
  const cudaError_t status = cudaGetDeviceProperties(&properties, index);
  GpuSurvey::Gpu gpu{index, properties.name, properties.major * 10 + properties.minor, properties.totalGlobalMem, ""};
  if (status != cudaSuccess) {
    gpu.problem = cudaGetErrorString(status);
  } else if (gpu.capability < device::oldest_architecture()) {
    gpu.problem = fmt::format("it is sm_{}, and this program was built for sm_{} and later", gpu.capability,
                              device::oldest_architecture());
  }
  return gpu;
}

}  // namespace

GpuSurvey survey_gpus() {
  GpuSurvey survey;
  int driver = 0;
  if (cudaDriverGetVersion(&driver) != cudaSuccess || driver == 0) {
    std::error_code ignored;
    survey.gpu_unusable = std::filesystem::exists("/dev/nvidiactl", ignored);
    survey.problem = survey.gpu_unusable ? "there is an NVIDIA GPU, but its driver's libcuda.so.1 was not found"
                                         : "there is no NVIDIA driver";
    return survey;
  }
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaErrorInsufficientDriver) {
    survey.problem =
        fmt::format("the NVIDIA driver is too old: it runs CUDA {}, and this program was built with CUDA {}",
                    version_text(driver), version_text(CUDART_VERSION));
  } else if (status != cudaSuccess) {
    survey.problem = cudaGetErrorString(status);
  }
  survey.gpu_unusable = status != cudaSuccess && status != cudaErrorNoDevice && status != cudaErrorStubLibrary;
  for (int index = 0; status == cudaSuccess && index < count; ++index) survey.gpus.push_back(describe_gpu(index));
  return survey;
}

}  // namespace cutrace
