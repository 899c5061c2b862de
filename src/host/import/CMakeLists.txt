find_package(JPEG REQUIRED)
pkg_check_modules(ImportLibraries REQUIRED IMPORTED_TARGET GLOBAL tinyobjloader_double stb libwebp)

cutrace_module(import cutrace_scene nlohmann_json::nlohmann_json)
target_link_libraries(cutrace_import PRIVATE PkgConfig::ImportLibraries JPEG::JPEG OpenEXR::OpenEXR)
target_compile_definitions(cutrace_import PRIVATE TINYOBJLOADER_USE_DOUBLE)
