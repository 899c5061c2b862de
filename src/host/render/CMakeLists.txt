pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)
cutrace_module(render cutrace_backend cutrace_bake cutrace_scene PkgConfig::xxhash)
