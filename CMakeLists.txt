cmake_minimum_required(VERSION 3.25)

include(cmake/Compilers.cmake)
project(cutrace VERSION 0.2.0 DESCRIPTION "A path tracer for CUDA and the CPU" LANGUAGES CXX)

option(CUTRACE_CUDA "Build the CUDA back end" ON)
option(CUTRACE_TESTS "Build the tests, and offer the target `benchmarks`" ${PROJECT_IS_TOP_LEVEL})
option(CUTRACE_PYTHON "Build the Python module, as pip and scripts/test do" OFF)
option(CUTRACE_UNITY "Compile each target as one unit: faster from nothing, slower after a small change" ON)
option(CUTRACE_WERROR "Treat the compiler's warnings as errors" OFF)
option(CUTRACE_SANITIZE "Build with AddressSanitizer and UBSan" OFF)
set(CUTRACE_DRIVER_CUDA "" CACHE STRING "The CUDA version of the driver to build for, if not this machine's")
option(CUTRACE_THREAD_SANITIZER "Build the scheduler's tests with ThreadSanitizer" OFF)
set(CUTRACE_KERNEL_DEFINES "" CACHE STRING "The path kernel's choices, as a list such as CUTRACE_BLOCK_THREADS=64")

include(cmake/Toolkit.cmake)
if(CUTRACE_CUDA)
  include(cmake/Cuda.cmake)
endif()
include(cmake/Dependencies.cmake)
include(cmake/Modules.cmake)

# In the order of the flow: a folder uses only those before it.
foreach(folder system scene import assimp accel bake backend render image job view cli mpi python)
  add_subdirectory(src/host/${folder})
endforeach()
include(cmake/Library.cmake)

if(PROJECT_IS_TOP_LEVEL)
  include(cmake/Install.cmake)
endif()

if(CUTRACE_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(examples)
  add_subdirectory(benchmarks EXCLUDE_FROM_ALL)
endif()
