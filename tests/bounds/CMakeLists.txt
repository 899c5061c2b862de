# These tests have assertions on in every build, so they link to no code that is compiled without them.
cutrace_tests(bounds cutrace_system)
target_compile_options(bounds_tests PRIVATE -UNDEBUG -D_GLIBCXX_ASSERTIONS -Wno-psabi)
