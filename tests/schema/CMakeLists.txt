add_executable(scene_verdicts scene_verdicts.cpp)
target_link_libraries(scene_verdicts PRIVATE cutrace_import)

# The distribution's Python is the one that has its jsonschema package.
find_program(CUTRACE_SYSTEM_PYTHON python3 HINTS /usr/bin REQUIRED)
add_test(NAME Schema.AgreesWithTheParser
         COMMAND ${CUTRACE_SYSTEM_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/schema_test.py $<TARGET_FILE:scene_verdicts>
         WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/scenes)
