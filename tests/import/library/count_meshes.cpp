// A program that has only the shared library, which must find the program `cutrace` by itself.
// Its arguments are a folder, into which it moves, and models there.
#include <cutrace/load.h>

#include <filesystem>
#include <iostream>

int main(int argc, char** argv) {
  std::filesystem::current_path(argv[1]);
  std::cout << cutrace::load_models({argv + 2, argv + argc}).meshes.size() << " meshes\n";
}
