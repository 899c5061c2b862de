cutrace_module(scene cutrace_system)
