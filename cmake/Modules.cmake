set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)  # The same objects make the program and the shared library.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_UNITY_BUILD ${CUTRACE_UNITY})
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

set(cxx_flags -Wall -Wextra -Wshadow -Wno-missing-field-initializers -fno-math-errno -fno-trapping-math
              -fno-semantic-interposition)
if(CUTRACE_WERROR)
  list(APPEND cxx_flags -Werror)
endif()
# The scene buffer and the CPU's workspaces come straight from mmap, so only assertions see a read past an array there.
if(CUTRACE_SANITIZE OR CMAKE_BUILD_TYPE STREQUAL Debug)
  list(APPEND cxx_flags -UNDEBUG -D_GLIBCXX_ASSERTIONS)
endif()
if(CUTRACE_SANITIZE)
  # These two checks take a fifth of the build's time, and AddressSanitizer finds most of what they would.
  set(sanitizers -fsanitize=address,undefined -fno-sanitize=vptr,object-size -fno-sanitize-recover=all)
  # Instrumented loops cannot be vectorised.
  list(APPEND cxx_flags ${sanitizers} -fno-omit-frame-pointer $<$<CXX_COMPILER_ID:Clang>:-Wno-pass-failed>)
  add_compile_definitions(CUTRACE_SANITIZE)
  add_link_options(${sanitizers})
endif()

# A project that fetches cutrace and names no build type still gets a fast renderer.
add_compile_options("$<$<CONFIG:>:-O3;-DNDEBUG>")

# The settings that all of the project's code is compiled with.
add_library(cutrace_settings INTERFACE)
target_include_directories(cutrace_settings INTERFACE ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
target_include_directories(cutrace_settings SYSTEM INTERFACE ${CUDAToolkit_INCLUDE_DIRS})
target_link_libraries(cutrace_settings INTERFACE glm::glm fmt::fmt TBB::tbb)
target_compile_options(cutrace_settings INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:${cxx_flags}>")

# cutrace_module(NAME [LIBRARY...]) makes the library cutrace_NAME from the .cpp files in and below the current folder.
function(cutrace_module name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_library(cutrace_${name} STATIC ${sources})
  target_link_libraries(cutrace_${name} PUBLIC cutrace_settings ${ARGN})
endfunction()

# Adds each folder below the current one that has a CMakeLists.txt.
function(cutrace_add_folders)
  file(GLOB list_files CONFIGURE_DEPENDS */CMakeLists.txt)
  foreach(list_file IN LISTS list_files)
    cmake_path(GET list_file PARENT_PATH folder)
    add_subdirectory(${folder})
  endforeach()
endfunction()
