cutrace_tests(sampling cutrace_reference cutrace_render)
# One file spares compiling GoogleTest's headers for each.
set_target_properties(sampling_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
