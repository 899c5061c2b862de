cutrace_tests(accel cutrace_backend)
