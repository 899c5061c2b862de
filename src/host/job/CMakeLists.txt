pkg_check_modules(stb REQUIRED stb)

cutrace_module(job cutrace_render cutrace_image cutrace_import cutrace_assimp)
target_include_directories(cutrace_job SYSTEM PRIVATE ${stb_INCLUDE_DIRS})
