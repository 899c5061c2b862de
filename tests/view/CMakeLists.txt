find_program(CUTRACE_SYSTEM_PYTHON python3 HINTS /usr/bin REQUIRED)

add_test(NAME View.Server COMMAND ${CUTRACE_SYSTEM_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/server_test.py)
add_test(NAME View.Page COMMAND ${CUTRACE_SYSTEM_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/page_test.py)
set_tests_properties(View.Server View.Page PROPERTIES ENVIRONMENT CUTRACE_PROGRAM=$<TARGET_FILE:cutrace>
                                                      SKIP_RETURN_CODE 77 TIMEOUT 300)
