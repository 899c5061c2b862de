pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET GLOBAL libxxhash)
cutrace_module(system PkgConfig::xxhash ${CMAKE_DL_LIBS})
