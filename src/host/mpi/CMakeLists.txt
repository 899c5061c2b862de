if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI QUIET COMPONENTS CXX)
if(NOT MPI_CXX_FOUND)
  message(STATUS "No MPI, so no program `cutrace-mpi`")
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(cutrace-mpi ${sources})
target_link_libraries(cutrace-mpi PRIVATE cutrace_cli MPI::MPI_CXX)
