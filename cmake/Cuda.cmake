# The cards of this machine that nvcc can build for, or else sm_90, whose PTX later cards compile as they load it.
function(cutrace_default_architectures result)
  execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader OUTPUT_VARIABLE cards ERROR_QUIET)
  execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --list-gpu-code OUTPUT_VARIABLE known)
  string(REPLACE "." "" cards "${cards}")
  string(REGEX MATCHALL "[0-9]+" known "${known}")
  list(FILTER known EXCLUDE REGEX "^([56].|7[0-2])$")
  set(present "")
  foreach(architecture IN LISTS known)
    if("\n${cards}" MATCHES "\n${architecture}\n")
      list(APPEND present ${architecture})
    endif()
  endforeach()
  if(NOT present)
    set(present 90)
  endif()
  set(${result} ${present} PARENT_SCOPE)
endfunction()

# Not cached, so that a build folder follows the machine on which it is configured.
if(NOT CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  cutrace_default_architectures(CMAKE_CUDA_ARCHITECTURES)
endif()

enable_language(CUDA)
message(STATUS "CUDA architectures: ${CMAKE_CUDA_ARCHITECTURES}")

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
set(nvcc_flags -lineinfo --expt-relaxed-constexpr -diag-suppress=20012 -Werror=all-warnings)
add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:${nvcc_flags}>")
