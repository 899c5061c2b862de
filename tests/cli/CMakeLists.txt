cutrace_tests(cli cutrace_cli)
add_dependencies(cli_tests cutrace)
target_compile_definitions(cli_tests PRIVATE CUTRACE_PROGRAM="$<TARGET_FILE:cutrace>")
