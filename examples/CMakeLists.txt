# Built and run with the tests, against the shared library alone.
add_executable(spheres_example spheres.cpp)
target_link_libraries(spheres_example PRIVATE cutrace::cutrace)
add_test(NAME Library.ExampleRenders COMMAND spheres_example)
set_tests_properties(Library.ExampleRenders PROPERTIES PASS_REGULAR_EXPRESSION "top left: 0[.][5-9]")
