pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)
cutrace_module(bake cutrace_scene cutrace_accel PkgConfig::xxhash)
