set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# The settings that all of the project's code is compiled with.
add_library(cutrace_settings INTERFACE)
target_include_directories(cutrace_settings INTERFACE ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
target_include_directories(cutrace_settings SYSTEM INTERFACE ${CUDAToolkit_INCLUDE_DIRS})
target_link_libraries(cutrace_settings INTERFACE glm::glm fmt::fmt TBB::tbb)
target_compile_options(cutrace_settings INTERFACE
  $<$<COMPILE_LANGUAGE:CXX>:-Wall -Wextra -Wshadow -Wno-missing-field-initializers -fno-math-errno -fno-trapping-math>)

# cutrace_module(NAME [LIBRARY...]) makes the library cutrace_NAME from the .cpp files in and below the current folder.
function(cutrace_module name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_library(cutrace_${name} STATIC ${sources})
  target_link_libraries(cutrace_${name} PUBLIC cutrace_settings ${ARGN})
endfunction()
