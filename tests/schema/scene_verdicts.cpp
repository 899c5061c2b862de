// Answers each line of input, a whole scene, with "accepted" or the first line of the parser's message.
#include <iostream>
#include <string>
#include <string_view>

#include "cutrace/error.h"
#include "host/import/scene_file/scene_file.h"

int main() {
  for (std::string line; std::getline(std::cin, line);) {
    try {
      cutrace::parse_scene(line);
      std::cout << "accepted\n";
    } catch (const cutrace::Error& error) {
      const std::string_view message = error.what();
      std::cout << message.substr(0, message.find('\n')) << '\n';
    }
  }
}
