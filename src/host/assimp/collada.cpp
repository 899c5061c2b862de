#include <assimp/types.h>

#include <algorithm>
#include <map>
#include <pugixml.hpp>

#include "host/assimp/reader.h"

namespace cutrace {
namespace {

struct StringWriter : pugi::xml_writer {
  void write(const void* data, std::size_t size) override { text.append(static_cast<const char*>(data), size); }
  std::string text;
};

std::ptrdiff_t line_at(std::string_view text, std::size_t offset) {
  return 1 + std::ranges::count(text.substr(0, offset), '\n');
}

/// Refuses an accessor that is longer than its array. Assimp would read past the end, and draw whatever lies there.
void check_accessors(const pugi::xml_node& root, std::string_view text, const Import& import) {
  std::map<std::string, std::size_t> sizes;
  for (const pugi::xpath_node& found : root.select_nodes("//float_array")) {
    sizes[fmt::format("#{}", found.node().attribute("id").value())] = found.node().attribute("count").as_uint();
  }
  for (const pugi::xpath_node& found : root.select_nodes("//mesh/*/technique_common/accessor")) {
    const pugi::xml_node accessor = found.node();
    const std::size_t stride = accessor.attribute("stride").as_uint(1);
    const std::size_t end = accessor.attribute("offset").as_uint() + stride * accessor.attribute("count").as_uint();
    if (end > sizes[accessor.attribute("source").value()] || stride == 0) {
      import.refuse("line {}: <accessor> reads past its <float_array>", line_at(text, accessor.offset_debug()));
    }
  }
}

/// Puts each skin or morph's own mesh in its place, in the bind pose. Assimp would leave out the bind shape's matrix,
/// and it reads the weights and the animations, which are not used, without checking them.
void keep_bind_pose(pugi::xml_node root) {
  std::map<std::string, pugi::xml_node> controllers;
  for (const pugi::xpath_node& found : root.select_nodes("library_controllers/controller/*[@source]")) {
    controllers[fmt::format("#{}", found.parent().attribute("id").value())] = found.node();
  }
  for (const pugi::xpath_node& found : root.select_nodes("//node/instance_controller")) {
    const pugi::xml_node skin = controllers[found.node().attribute("url").value()];
    const pugi::xml_node morph = controllers[skin.attribute("source").value()];
    pugi::xml_node holder = found.parent().append_child("node");
    if (const pugi::xml_node shape = skin.child("bind_shape_matrix")) holder.append_copy(shape).set_name("matrix");
    pugi::xml_node instance = holder.append_move(found.node());
    instance.set_name("instance_geometry");
    instance.attribute("url") = (morph ? morph : skin).attribute("source").value();
  }
  for (const char* unused : {"library_controllers", "library_animations", "library_animation_clips"}) {
    while (root.remove_child(unused)) {
    }
  }
}

/// Exporters leave the path of an image that was never saved empty, and Assimp aborts at that.
void name_pathless_images(const pugi::xml_node& root) {
  constexpr std::size_t longest_path = sizeof(aiString::data) - 1;
  for (const pugi::xpath_node& found : root.select_nodes("//image//init_from | //image//ref")) {
    const std::string_view path = found.node().child_value();
    const bool holds_image = found.node().child("ref") || found.node().child("hex");
    if (!holds_image && (path.empty() || path == "file://" || path.size() >= longest_path))
      found.node().text() = "(no path)";
  }
}

}  // namespace

std::string prepare_collada(std::string_view text, Import& import) {
  pugi::xml_document document;
  const pugi::xml_parse_result result =
      document.load_buffer(text.data(), text.size(), pugi::parse_default | pugi::parse_trim_pcdata);
  if (!result) import.refuse("line {}: damaged or cut short: {}", line_at(text, result.offset), result.description());
  const pugi::xml_node root = document.child("COLLADA");
  if (!root) import.refuse("not COLLADA: it has no <COLLADA> element");
  const std::string_view axis = root.child("asset").child_value("up_axis");
  import.model.up = axis == "Z_UP" ? UpAxis::z : axis == "X_UP" ? UpAxis::x : UpAxis::y;
  check_accessors(root, text, import);
  keep_bind_pose(root);
  name_pathless_images(root);
  StringWriter rewritten;
  rewritten.text.reserve(text.size());
  root.print(rewritten, "", pugi::format_raw);
  return std::move(rewritten.text);
}

}  // namespace cutrace
