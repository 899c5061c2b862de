find_program(CUTRACE_SYSTEM_PYTHON python3 HINTS /usr/bin REQUIRED)
add_test(NAME Toolkit.SuitsTheDriver
         COMMAND ${CUTRACE_SYSTEM_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/choice_test.py ${CMAKE_COMMAND})
