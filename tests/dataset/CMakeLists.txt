cutrace_tests(dataset cutrace_job OpenEXR::OpenEXR)
add_dependencies(dataset_tests cutrace)
target_compile_definitions(dataset_tests PRIVATE CUTRACE_PROGRAM="$<TARGET_FILE:cutrace>")
if(TARGET cutrace-mpi)
  add_dependencies(dataset_tests cutrace-mpi)
  target_compile_definitions(dataset_tests PRIVATE CUTRACE_MPI_PROGRAM="$<TARGET_FILE:cutrace-mpi>"
                                                   CUTRACE_MPIEXEC="${MPIEXEC_EXECUTABLE}")
endif()
