# Finds the CUDA Toolkit, or installs one into the build folder. Its headers (curand's Philox, NVTX) are needed even
# without the CUDA back end.
include(${CMAKE_CURRENT_LIST_DIR}/Nvcc.cmake)
cutrace_choose_nvcc()

set(CUDAToolkit_NVCC_EXECUTABLE ${CMAKE_CUDA_COMPILER})
block(SCOPE_FOR VARIABLES PROPAGATE CUDAToolkit_INCLUDE_DIRS)
  # For a project that asks for 3.25, CMake 3.25.1 fails on a toolkit that has no libnvToolsExt.
  set(CMAKE_MINIMUM_REQUIRED_VERSION 3.24)
  find_package(CUDAToolkit REQUIRED)
endblock()
