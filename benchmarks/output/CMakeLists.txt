cutrace_benchmark(output cutrace_job)
