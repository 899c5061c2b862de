cmake_minimum_required(VERSION 3.25)
project(spheres LANGUAGES CXX)

set(CUTRACE_REPOSITORY ${PROJECT_SOURCE_DIR}/../.. CACHE STRING "Where cutrace is cloned from")
set(CUTRACE_TAG HEAD CACHE STRING "The commit to build")

include(FetchContent)
FetchContent_Declare(cutrace GIT_REPOSITORY ${CUTRACE_REPOSITORY} GIT_TAG ${CUTRACE_TAG})
FetchContent_MakeAvailable(cutrace)

add_executable(spheres ../spheres.cpp)
target_link_libraries(spheres PRIVATE cutrace::cutrace)
