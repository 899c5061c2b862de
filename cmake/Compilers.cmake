# Runs before project(). Only clang vectorises the CPU's stage loops, so it is the default where it is installed.
if(NOT CMAKE_CXX_COMPILER AND NOT DEFINED ENV{CXX})
  find_program(CUTRACE_CLANG NAMES clang++-19 clang++-20)
  if(CUTRACE_CLANG)
    set(CMAKE_CXX_COMPILER ${CUTRACE_CLANG})
  endif()
endif()

if(NOT CMAKE_BUILD_TYPE AND CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
