pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET GLOBAL libxxhash)
cutrace_module(system PkgConfig::xxhash ${CMAKE_DL_LIBS})

# An installed library finds the program `cutrace` by this path, wherever the two are moved together.
include(GNUInstallDirs)
file(RELATIVE_PATH bindir_from_libdir ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_BINDIR})
target_compile_definitions(cutrace_system PRIVATE CUTRACE_VERSION="${PROJECT_VERSION}"
                                                  CUTRACE_BINDIR_FROM_LIBDIR="${bindir_from_libdir}")
