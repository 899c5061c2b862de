# Not cached, so that a build folder follows the machine on which it is configured.
if(NOT CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  cutrace_default_architectures(CMAKE_CUDA_ARCHITECTURES)
endif()

enable_language(CUDA)
message(STATUS "CUDA architectures: ${CMAKE_CUDA_ARCHITECTURES}")
cutrace_check_architectures()

# CMake 3.25 knows no CUDA C++20.
if(NOT CMAKE_CUDA20_STANDARD_COMPILE_OPTION)
  set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
  set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
endif()
set(CMAKE_CUDA_STANDARD 20)

# So that the program starts on a machine with no driver and no toolkit.
set(CMAKE_CUDA_RUNTIME_LIBRARY Static)

# Without relaxed constexpr, glm's arithmetic vanishes from device code with no more than a warning; so warnings are
# always errors. 20012 is about glm's `__device__` on defaulted functions.
set(nvcc_flags --expt-relaxed-constexpr -diag-suppress=20012 -Werror=all-warnings)
# Only profilers read the kernels' line numbers, which would be more than half of a package.
if(NOT CUTRACE_LIBRARIES)
  list(PREPEND nvcc_flags -lineinfo)
endif()
add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:${nvcc_flags}>")
