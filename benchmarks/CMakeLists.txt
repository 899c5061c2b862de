find_package(benchmark QUIET)
if(NOT benchmark_FOUND)
  message(STATUS "No Google Benchmark, so no target `benchmarks`")
  return()
endif()

add_custom_target(benchmarks)

# cutrace_benchmark(NAME [LIBRARY...]) makes the program NAME_benchmark from the .cpp files in the current folder.
# Google Benchmark's main() serves where they have none.
function(cutrace_benchmark name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name}_benchmark ${sources})
  target_include_directories(${name}_benchmark PRIVATE ${PROJECT_SOURCE_DIR}/benchmarks ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${name}_benchmark PRIVATE cutrace_settings benchmark::benchmark_main ${ARGN})
  target_compile_definitions(${name}_benchmark PRIVATE CUTRACE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  add_dependencies(benchmarks ${name}_benchmark)
endfunction()

cutrace_add_folders()
