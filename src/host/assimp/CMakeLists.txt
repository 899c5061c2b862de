# Only the programs link this folder, and it runs only in their worker processes.
pkg_check_modules(AssimpLibraries REQUIRED IMPORTED_TARGET GLOBAL pugixml assimp)

cutrace_module(assimp cutrace_import)
# Assimp comes last: it exports copies of other versions of the libraries before it.
target_link_libraries(cutrace_assimp PRIVATE PkgConfig::ImportLibraries PkgConfig::AssimpLibraries)
