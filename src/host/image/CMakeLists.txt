find_package(JPEG REQUIRED)
pkg_check_modules(libdeflate REQUIRED IMPORTED_TARGET libdeflate)
pkg_check_modules(stb REQUIRED stb)

cutrace_module(image cutrace_system)
target_include_directories(cutrace_image SYSTEM PRIVATE ${stb_INCLUDE_DIRS})
target_link_libraries(cutrace_image PRIVATE PkgConfig::libdeflate JPEG::JPEG OpenEXR::OpenEXR)
