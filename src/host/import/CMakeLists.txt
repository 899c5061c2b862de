find_package(JPEG REQUIRED)
find_package(meshoptimizer REQUIRED GLOBAL)
# Draco comes last: it exports copies of other versions of the libraries before it.
pkg_check_modules(ImportLibraries REQUIRED IMPORTED_TARGET GLOBAL stb tinygltf tinyobjloader_double libwebp libtiff-4 draco)

cutrace_module(import cutrace_scene nlohmann_json::nlohmann_json)
target_link_libraries(cutrace_import PRIVATE PkgConfig::ImportLibraries JPEG::JPEG OpenEXR::OpenEXR
                                             meshoptimizer::meshoptimizer)
target_compile_definitions(cutrace_import PRIVATE TINYOBJLOADER_USE_DOUBLE)
