cutrace_tests(import cutrace_import cutrace_render)
add_dependencies(import_tests cutrace)  # It reads FBX and COLLADA for them.
# The tests encode their own files.
target_link_libraries(import_tests PRIVATE PkgConfig::ImportLibraries OpenEXR::OpenEXR)
