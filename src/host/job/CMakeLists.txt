pkg_check_modules(stb REQUIRED stb)

cutrace_module(job cutrace_render cutrace_image cutrace_import cutrace_assimp)
target_include_directories(cutrace_job SYSTEM PRIVATE ${stb_INCLUDE_DIRS})
# Only this file calls Assimp. As an object of its own it stays out of the Python module, which then needs no Assimp.
set_source_files_properties(dataset/loader_process.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
