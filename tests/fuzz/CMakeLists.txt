option(CUTRACE_FUZZ "Build model_fuzzer and scene_fuzzer, with clang; best with CUTRACE_SANITIZE" OFF)

if(CUTRACE_FUZZ)
  target_compile_options(cutrace_import PRIVATE -fsanitize=fuzzer-no-link)
endif()

foreach(input model scene)
  # Compiled in every build, so that it keeps up with the code.
  add_library(${input}_fuzz_target OBJECT ${input}_fuzzer.cpp)
  target_link_libraries(${input}_fuzz_target PUBLIC cutrace_import)
  if(CUTRACE_FUZZ)
    add_executable(${input}_fuzzer)
    target_link_libraries(${input}_fuzzer PRIVATE ${input}_fuzz_target -fsanitize=fuzzer)
    add_dependencies(${input}_fuzzer cutrace)
  endif()
endforeach()
