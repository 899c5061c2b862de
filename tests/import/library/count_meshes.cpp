// A program that has only the shared library, which must find the program `cutrace` by itself.
#include <cutrace/load.h>

#include <iostream>

int main(int argc, char** argv) {
  std::cout << cutrace::load_models({argv + 1, argv + argc}).meshes.size() << " meshes\n";
}
