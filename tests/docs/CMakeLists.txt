find_program(CUTRACE_SYSTEM_PYTHON python3 HINTS /usr/bin REQUIRED)

file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md)
set(run_page ${CUTRACE_SYSTEM_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/run_page.py $<TARGET_FILE:cutrace>)
foreach(page IN LISTS pages)
  cmake_path(GET page STEM name)
  add_test(NAME Docs.${name} COMMAND ${run_page} ${page})
endforeach()

add_test(NAME Docs.PlantedFaultsAreFound COMMAND ${run_page} ${CMAKE_CURRENT_SOURCE_DIR}/planted_faults.txt)
set_tests_properties(Docs.PlantedFaultsAreFound PROPERTIES PASS_REGULAR_EXPRESSION "4 faults")
