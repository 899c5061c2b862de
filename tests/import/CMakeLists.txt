cutrace_tests(import cutrace_import)
# The tests encode their own files.
target_link_libraries(import_tests PRIVATE PkgConfig::ImportLibraries OpenEXR::OpenEXR)
