cutrace_tests(import cutrace_import cutrace_render)
add_dependencies(import_tests cutrace)  # It reads FBX and COLLADA for them.
# The tests encode their own files.
target_link_libraries(import_tests PRIVATE PkgConfig::ImportLibraries OpenEXR::OpenEXR)

# It lies in another folder than the library and the program `cutrace`, as a user's program would.
add_executable(count_meshes library/count_meshes.cpp)
target_link_libraries(count_meshes PRIVATE cutrace::cutrace)
set_target_properties(count_meshes PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_test(NAME Library.ReadsFbxAndCollada COMMAND count_meshes card.fbx card.dae
         WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/tests/fuzz/seeds)
set_tests_properties(Library.ReadsFbxAndCollada PROPERTIES PASS_REGULAR_EXPRESSION "^2 meshes")
