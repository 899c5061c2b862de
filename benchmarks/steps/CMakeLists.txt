# Never run: `scripts/sass` counts the instructions of its kernels.
if(CUTRACE_CUDA)
  add_library(cutrace_steps STATIC steps.cu)
  target_link_libraries(cutrace_steps PRIVATE cutrace_settings)
  target_compile_definitions(cutrace_steps PRIVATE ${CUTRACE_KERNEL_DEFINES})
  target_compile_options(cutrace_steps PRIVATE -prec-div=false -prec-sqrt=false -ftz=true)
  add_dependencies(benchmarks cutrace_steps)
endif()
