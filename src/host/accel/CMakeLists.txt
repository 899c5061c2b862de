cutrace_module(accel cutrace_system)
