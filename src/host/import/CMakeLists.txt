find_package(JPEG REQUIRED)
# Draco and Assimp come last: they export copies of other versions of the libraries before them.
pkg_check_modules(ImportLibraries REQUIRED IMPORTED_TARGET GLOBAL
                  pugixml stb tinygltf tinyobjloader_double libwebp assimp draco)

cutrace_module(import cutrace_scene nlohmann_json::nlohmann_json)
target_link_libraries(cutrace_import PRIVATE PkgConfig::ImportLibraries JPEG::JPEG OpenEXR::OpenEXR)
target_compile_definitions(cutrace_import PRIVATE TINYOBJLOADER_USE_DOUBLE)
