# The toolchain of scripts/package, which builds against what scripts/install-libraries installs and nothing of the
# system's.
cmake_path(SET CUTRACE_LIBRARIES NORMALIZE ${CMAKE_CURRENT_LIST_DIR}/../build-tools/libraries)
set(triple x86_64-conda-linux-gnu)

set(CMAKE_SYSROOT ${CUTRACE_LIBRARIES}/${triple}/sysroot)
set(CMAKE_CXX_COMPILER_TARGET ${triple})
set(CMAKE_CXX_COMPILER_EXTERNAL_TOOLCHAIN ${CUTRACE_LIBRARIES})
set(CMAKE_CUDA_HOST_COMPILER ${CUTRACE_LIBRARIES}/bin/${triple}-g++)

list(APPEND CMAKE_PREFIX_PATH ${CUTRACE_LIBRARIES})
set(ENV{PKG_CONFIG_LIBDIR} ${CUTRACE_LIBRARIES}/lib/pkgconfig)
# Open MPI's compiler wrapper would leave this folder in the program's search path.
set(MPI_SKIP_COMPILER_WRAPPER ON)
set(MPI_CXX_LIB_NAMES mpi CACHE STRING "")
set(MPI_mpi_LIBRARY ${CUTRACE_LIBRARIES}/lib/libmpi.so CACHE FILEPATH "")
# Before glibc 2.34, threads are a library of their own.
foreach(kind EXE MODULE SHARED)
  set(CMAKE_${kind}_LINKER_FLAGS_INIT "-pthread -L${CUTRACE_LIBRARIES}/lib -Wl,-rpath-link,${CUTRACE_LIBRARIES}/lib")
endforeach()
set(CMAKE_BUILD_RPATH ${CUTRACE_LIBRARIES}/lib)
