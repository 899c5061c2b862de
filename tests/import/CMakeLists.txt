cutrace_tests(import cutrace_import cutrace_render)
add_dependencies(import_tests cutrace)  # It reads FBX and COLLADA for them.
# The tests encode their own files.
target_link_libraries(import_tests PRIVATE PkgConfig::ImportLibraries OpenEXR::OpenEXR meshoptimizer::meshoptimizer)

# It lies in another folder than the library and the program `cutrace`, as a user's program would.
add_executable(count_meshes library/count_meshes.cpp)
target_link_libraries(count_meshes PRIVATE cutrace::cutrace)
set_target_properties(count_meshes PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
# The library is loaded by a relative path, which leads elsewhere once the program has changed its directory.
add_test(NAME Library.ReadsFbxAndCollada COMMAND count_meshes ${PROJECT_SOURCE_DIR}/tests/fuzz/seeds card.fbx card.dae
         WORKING_DIRECTORY $<TARGET_FILE_DIR:cutrace_library>)
set_tests_properties(Library.ReadsFbxAndCollada PROPERTIES PASS_REGULAR_EXPRESSION "^2 meshes"
                     ENVIRONMENT_MODIFICATION LD_LIBRARY_PATH=path_list_prepend:.)
