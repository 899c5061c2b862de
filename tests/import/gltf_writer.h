#pragma once

#include <nlohmann/json.hpp>

#include "imported.h"

namespace cutrace {

/// Starts as one node with one triangle, whose positions are accessor 0.
class GltfFile : public Importing {
 public:
  GltfFile() { accessor<float>({0, 0, 0, 1, 0, 0, 0, 1, 0}, "VEC3"); }

  int view(const std::string& bytes) {
    json["bufferViews"].push_back({{"buffer", 0}, {"byteOffset", buffer.size()}, {"byteLength", bytes.size()}});
    buffer += bytes + std::string(-bytes.size() % 4, '\0');
    return static_cast<int>(json["bufferViews"].size()) - 1;
  }

  template <class T>
  int accessor(const std::vector<T>& values, const std::string& type, bool normalized = false) {
    const int components = type == "SCALAR" ? 1 : type == "MAT4" ? 16 : type[3] - '0';
    const int code = std::is_floating_point_v<T> ? 5126
                     : sizeof(T) == 4            ? 5125
                                                 : 5118 + 2 * sizeof(T) + std::is_unsigned_v<T>;
    json["accessors"].push_back({{"bufferView", view(packed(values))},
                                 {"componentType", code},
                                 {"type", type},
                                 {"count", values.size() / components},
                                 {"normalized", normalized}});
    return static_cast<int>(json["accessors"].size()) - 1;
  }

  /// Sets the value at a JSON pointer from its text.
  void set(const std::string& pointer, const std::string& text) {
    json[nlohmann::json::json_pointer(pointer)] = nlohmann::json::parse(text);
  }

  nlohmann::json& primitive() { return json["meshes"][0]["primitives"][0]; }

  std::string glb() {
    json["buffers"][0]["byteLength"] = buffer.size();
    std::string text = json.dump();
    text.append(-text.size() % 4, ' ');
    const auto size = [](std::size_t bytes) { return packed<std::uint32_t>({static_cast<std::uint32_t>(bytes)}); };
    return "glTF" + size(2) + size(28 + text.size() + buffer.size()) + size(text.size()) + "JSON" + text +
           size(buffer.size()) + std::string("BIN\0", 4) + buffer;
  }

  std::vector<Face> faces(double time = 0) { return load("a.glb", glb(), time); }

  /// The refusal of the file with one value changed.
  std::string refusal_with(const std::string& pointer, const std::string& text) {
    const nlohmann::json before = json;
    set(pointer, text);
    const std::string message = refusal("a.glb", glb());
    json = before;
    return message;
  }

  nlohmann::json json = nlohmann::json::parse(R"({"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}],
      "nodes": [{"mesh": 0}], "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}]})");
  std::string buffer;
};

}  // namespace cutrace
