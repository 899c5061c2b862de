find_package(GTest REQUIRED)
include(GoogleTest)

# The statistical tests count their verdicts together in this folder: see statistics/significance.h.
set(verdicts ${CMAKE_CURRENT_BINARY_DIR}/verdicts)
add_test(NAME Verdicts.Reset COMMAND ${CMAKE_COMMAND} -E rm -rf ${verdicts})
set_tests_properties(Verdicts.Reset PROPERTIES FIXTURES_SETUP verdicts)

# cutrace_tests(NAME [LIBRARY...]) makes the program NAME_tests from the .cpp files in the current folder.
function(cutrace_tests name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name}_tests ${sources})
  target_include_directories(${name}_tests PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${name}_tests PRIVATE cutrace_settings GTest::gmock GTest::gtest_main ${ARGN})
  target_compile_definitions(${name}_tests PRIVATE CUTRACE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  gtest_discover_tests(${name}_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                       PROPERTIES ENVIRONMENT CUTRACE_VERDICTS=${verdicts} FIXTURES_REQUIRED verdicts)
endfunction()

cutrace_add_folders()
