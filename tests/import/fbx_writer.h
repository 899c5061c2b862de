#pragma once

#include <fmt/core.h>

#include "imported.h"

namespace cutrace {

/// Names, each with its value as the file writes it.
using FbxValues = std::vector<std::pair<std::string, std::string>>;

/// Gathers the objects and the connections of a text FBX.
class FbxObjects : public Importing {
 public:
  static std::string properties(const FbxValues& values) {
    std::string text = "Properties70: {\n";
    for (const auto& [name, value] : values) {
      text += fmt::format("P: \"{}\", \"{}\", \"\", \"\", {}\n", name,
                          value.find(',') < value.size() ? "Vector3D" : "int", value);
    }
    return text + "}\n";
  }

  /// Adds an object, connects it to another or to one of its properties, and returns its id.
  int add(const std::string& kind, const std::string& type, const std::string& content, int to,
          const std::string& property = "") {
    objects += fmt::format("{0}: {1}, \"{0}::part\", \"{2}\" {{\n{3}}}\n", kind, ++last_id, type, content);
    connect(last_id, to, property);
    return last_id;
  }

  void connect(int from, int to, const std::string& property = "") {
    connections += property.empty() ? fmt::format("C: \"OO\",{},{}\n", from, to)
                                    : fmt::format("C: \"OP\",{},{},\"{}\"\n", from, to, property);
  }

  std::string objects;
  std::string connections;
  int last_id = 10;  ///< Lower ids are for the objects that a test starts with.
};

}  // namespace cutrace
