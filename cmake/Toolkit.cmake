# Finds the CUDA Toolkit, or installs NVIDIA's PyPI package of it into the build folder. Its headers (curand's Philox,
# NVTX) are needed even without the CUDA back end.

function(cutrace_nvcc_knows_cxx20 result nvcc)
  execute_process(COMMAND ${nvcc} --version OUTPUT_VARIABLE version ERROR_QUIET)
  if(NOT version MATCHES "release ([0-9]+)" OR CMAKE_MATCH_1 LESS 12)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()

function(cutrace_install_toolkit folder)
  set(package "cuda-toolkit[nvcc,cudart,curand,cccl,nvtx]==13.0.*")
  message(STATUS "No nvcc 12 or later: installing ${package} into ${folder}")
  find_package(Python3 REQUIRED)
  # Under another name until it is whole, so that an interrupted download is not taken for a toolkit.
  set(download ${folder}.part)
  file(REMOVE_RECURSE ${folder} ${download})
  execute_process(COMMAND ${CMAKE_COMMAND} -E env PIP_ROOT_USER_ACTION=ignore
                          ${Python3_EXECUTABLE} -m pip install --quiet --no-compile --target ${download} ${package}
                  RESULT_VARIABLE failed)
  if(failed)
    message(FATAL_ERROR "pip could not install the CUDA Toolkit. Install pip (python3-pip), or put nvcc on the PATH.")
  endif()
  file(RENAME ${download}/nvidia/cu13 ${folder})
  file(REMOVE_RECURSE ${download})
  # nvcc and CMake look for names that a wheel, which cannot hold links, lacks.
  file(CREATE_LINK lib ${folder}/lib64 SYMBOLIC)
  file(CREATE_LINK libcudart.so.13 ${folder}/lib/libcudart.so SYMBOLIC)
endfunction()

if(NOT CMAKE_CUDA_COMPILER AND DEFINED ENV{CUDACXX})
  set(CMAKE_CUDA_COMPILER $ENV{CUDACXX})
endif()
find_program(CMAKE_CUDA_COMPILER nvcc VALIDATOR cutrace_nvcc_knows_cxx20
  HINTS ${CUDAToolkit_ROOT} ENV CUDAToolkit_ROOT ENV CUDA_PATH
  PATHS /usr/local/cuda ${PROJECT_BINARY_DIR}/cuda-toolkit PATH_SUFFIXES bin)
if(NOT CMAKE_CUDA_COMPILER)
  cutrace_install_toolkit(${PROJECT_BINARY_DIR}/cuda-toolkit)
  set(CMAKE_CUDA_COMPILER ${PROJECT_BINARY_DIR}/cuda-toolkit/bin/nvcc CACHE FILEPATH "nvcc" FORCE)
endif()

set(CUDAToolkit_NVCC_EXECUTABLE ${CMAKE_CUDA_COMPILER})
block(SCOPE_FOR VARIABLES PROPAGATE CUDAToolkit_INCLUDE_DIRS)
  # For a project that asks for 3.25, CMake 3.25.1 fails on a toolkit that has no libnvToolsExt.
  set(CMAKE_MINIMUM_REQUIRED_VERSION 3.24)
  find_package(CUDAToolkit REQUIRED)
endblock()
