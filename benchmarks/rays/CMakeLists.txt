cutrace_benchmark(rays cutrace_backend cutrace_import)

# The peer. conda-forge has it: configure with -Dembree_ROOT=ITS_PREFIX.
find_package(embree 4 QUIET)
if(embree_FOUND)
  # It needs the newer oneTBB that lies beside it, which then serves both.
  cmake_path(GET EMBREE_LIBRARY PARENT_PATH folder)
  target_link_options(rays_benchmark PRIVATE -L${folder} -Wl,-rpath,${folder} -l:libtbb.so.12 -lembree4)
  target_include_directories(rays_benchmark SYSTEM PRIVATE ${EMBREE_INCLUDE_DIRS})
  target_compile_definitions(rays_benchmark PRIVATE CUTRACE_WITH_EMBREE)
endif()
