cutrace_tests(pictures cutrace_reference cutrace_render cutrace_import)
# One file spares compiling GoogleTest's headers for each.
set_target_properties(pictures_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
