cutrace_benchmark(dataset cutrace_job)
target_include_directories(dataset_benchmark PRIVATE ${PROJECT_SOURCE_DIR}/tests)
