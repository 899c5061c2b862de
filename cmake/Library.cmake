# libcutrace.so, which holds the kernels and the CUDA runtime, so that its user needs neither nvcc nor the toolkit.
# The folders that define what include/cutrace/ declares go in whole, and bring in what they use of the others.
add_library(cutrace_library SHARED)
add_library(cutrace::cutrace ALIAS cutrace_library)
foreach(folder scene import render image)
  target_sources(cutrace_library PRIVATE $<TARGET_OBJECTS:cutrace_${folder}>)
  target_link_libraries(cutrace_library PRIVATE cutrace_${folder})
endforeach()
target_link_libraries(cutrace_library PUBLIC glm::glm)
target_link_options(cutrace_library PRIVATE LINKER:--exclude-libs,ALL LINKER:-Bsymbolic-functions)
target_compile_features(cutrace_library PUBLIC cxx_std_20)
target_include_directories(cutrace_library PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
# It starts the program to read FBX and COLLADA, and in a build tree finds it in its own folder.
add_dependencies(cutrace_library cutrace)
set_target_properties(cutrace_library PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}
  OUTPUT_NAME cutrace
  EXPORT_NAME cutrace
  LINKER_LANGUAGE CXX
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
