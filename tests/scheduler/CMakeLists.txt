# oneTBB's library is not instrumented, so ThreadSanitizer would take its threads' work for races. With these tests'
# devices the scheduler needs none of those threads, so its own files are compiled again and checked alone.
cutrace_tests(scheduler cutrace_bake)
foreach(file scheduler sampling render_buffers adaptive_sampler splats device_scene device_lighting)
  target_sources(scheduler_tests PRIVATE ${PROJECT_SOURCE_DIR}/src/host/render/${file}.cpp)
endforeach()
if(CUTRACE_THREAD_SANITIZER)
  target_compile_options(scheduler_tests PRIVATE -fsanitize=thread -O1 -g1)
  target_link_options(scheduler_tests PRIVATE -fsanitize=thread)
endif()
