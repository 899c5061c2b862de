option(CUTRACE_FUZZ "Build model_fuzzer, with clang; best with CUTRACE_SANITIZE" OFF)

# Compiled in every build, so that it keeps up with the code.
add_library(model_fuzz_target OBJECT model_fuzzer.cpp)
target_link_libraries(model_fuzz_target PUBLIC cutrace_import)

if(CUTRACE_FUZZ)
  target_compile_options(cutrace_import PRIVATE -fsanitize=fuzzer-no-link)
  add_executable(model_fuzzer)
  target_link_libraries(model_fuzzer PRIVATE model_fuzz_target -fsanitize=fuzzer)
endif()
