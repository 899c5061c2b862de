if(NOT CUTRACE_PYTHON)
  return()
endif()

# pip brings its own Python and nanobind. Any other build takes those of scripts/tool.
if(NOT Python_EXECUTABLE)
  execute_process(COMMAND ${PROJECT_SOURCE_DIR}/scripts/tool which python OUTPUT_VARIABLE program
                  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  set(Python_EXECUTABLE ${program} CACHE FILEPATH "The Python that the module is built for")
endif()
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
unset(nanobind_DIR CACHE)  # pip installs nanobind in a new folder for each build.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
find_package(nanobind CONFIG REQUIRED)

# The module and the package's program share one copy of the renderer, whose kernels are most of a wheel. What is not
# in these folders stays hidden, so that the CUDA runtime cannot clash with another package's.
add_library(cutrace_core SHARED)
foreach(folder system scene import accel bake backend render image)
  target_sources(cutrace_core PRIVATE $<TARGET_OBJECTS:cutrace_${folder}>)
  target_link_libraries(cutrace_core PRIVATE cutrace_${folder})
endforeach()
target_link_options(cutrace_core PRIVATE LINKER:--exclude-libs,ALL LINKER:-Bsymbolic-functions)

# Since the shared library is named first, the linker takes nothing from the static ones that it holds.
add_executable(cutrace_package_program ../main.cpp)
target_link_libraries(cutrace_package_program PRIVATE cutrace_core cutrace_cli)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
nanobind_add_module(cutrace_python STABLE_ABI NOSTRIP NB_SUPPRESS_WARNINGS NB_DOMAIN cutrace ${sources})
target_link_libraries(cutrace_python PRIVATE cutrace_core cutrace_job)
target_compile_definitions(cutrace_python PRIVATE CUTRACE_VERSION="${PROJECT_VERSION}")
# The module does not load Assimp, which only the program's worker processes call.
target_link_options(cutrace_python PRIVATE LINKER:--exclude-libs,ALL LINKER:--as-needed)

# The build folder's python/ is a whole package, for the tests.
set(package ${PROJECT_BINARY_DIR}/python/cutrace)
set(binaries cutrace_core cutrace_package_program cutrace_python)
set_target_properties(${binaries} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package} RUNTIME_OUTPUT_DIRECTORY ${package}
                                             LINKER_LANGUAGE CXX INSTALL_RPATH $ORIGIN)
# The older kind of search path keeps that of Python itself. In a conda environment the newer kind would load the
# system's C++ runtime, and a PyTorch that is imported later would find it too old.
foreach(binary IN LISTS binaries)
  target_link_options(${binary} PRIVATE LINKER:--disable-new-dtags)
endforeach()
set_target_properties(cutrace_package_program PROPERTIES OUTPUT_NAME cutrace)
set_target_properties(cutrace_python PROPERTIES OUTPUT_NAME _core)
add_dependencies(cutrace_python cutrace_package_program)
file(MAKE_DIRECTORY ${package})
file(GLOB python_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/python/cutrace/*.*)
foreach(file IN LISTS python_files)
  cmake_path(GET file FILENAME name)
  file(CREATE_LINK ${file} ${package}/${name} SYMBOLIC)
endforeach()

file(GLOB licence ${nanobind_ROOT}/../../nanobind-*.dist-info/licenses/LICENSE)
install(FILES ${licence} DESTINATION cutrace/licences RENAME nanobind COMPONENT python EXCLUDE_FROM_ALL)
install(TARGETS ${binaries} DESTINATION cutrace COMPONENT python EXCLUDE_FROM_ALL)
