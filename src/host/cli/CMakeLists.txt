find_package(cxxopts REQUIRED)

cutrace_module(cli cutrace_view)
target_link_libraries(cutrace_cli PRIVATE cxxopts::cxxopts)
target_compile_definitions(cutrace_cli PRIVATE CUTRACE_VERSION="${PROJECT_VERSION}")

add_executable(cutrace ../main.cpp)
target_link_libraries(cutrace PRIVATE cutrace_cli)
add_custom_command(TARGET cutrace POST_BUILD
  COMMAND cutrace --generate man > cutrace.1
  COMMAND cutrace --generate bash > cutrace.bash
  BYPRODUCTS ${PROJECT_BINARY_DIR}/cutrace.1 ${PROJECT_BINARY_DIR}/cutrace.bash
  WORKING_DIRECTORY ${PROJECT_BINARY_DIR})
