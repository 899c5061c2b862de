#include "host/assimp/collada/collada.h"

#include <assimp/scene.h>

#include <algorithm>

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

/// Puts the value of each parameter in place of a reference to it, which Assimp would skip. A material's own value
/// comes before that of its effect.
void resolve_parameters(const pugi::xml_node& root) {
  std::map<std::string, pugi::xml_node> effects;
  for (const pugi::xpath_node& found : root.select_nodes("library_effects/effect")) {
    effects[fmt::format("#{}", found.node().attribute("id").value())] = found.node();
  }
  for (const pugi::xpath_node& found : root.select_nodes("library_materials/material/instance_effect")) {
    pugi::xml_node instance = found.node();
    pugi::xml_node effect = effects[instance.attribute("url").value()];
    const pugi::xpath_query references("profile_COMMON/technique/*/*/param[@ref]");
    if (effect.select_nodes(references).empty()) continue;
    // Materials that share the effect may set other values, so each gets a copy.
    effect = effect.parent().append_copy(effect);
    const std::string id = fmt::format("effect-at-{}", instance.offset_debug());
    effect.attribute("id") = id.c_str();
    instance.attribute("url") = ("#" + id).c_str();
    std::map<std::string_view, pugi::xml_node> values;
    constexpr const char* numbers = "*[self::float or self::float3 or self::float4]";
    for (const pugi::xpath_node& value : effect.select_nodes(fmt::format(".//newparam/{}", numbers).c_str())) {
      values[value.parent().attribute("sid").value()] = value.node();
    }
    for (const pugi::xpath_node& value : instance.select_nodes(fmt::format("setparam/{}", numbers).c_str())) {
      values[value.parent().attribute("ref").value()] = value.node();
    }
    for (const pugi::xpath_node& reference : effect.select_nodes(references)) {
      const pugi::xml_node value = values[reference.node().attribute("ref").value()];
      if (!value) continue;
      const std::string_view type = value.name();
      reference.node().set_name(type == "float" ? "float" : "color");
      reference.node().text() = fmt::format("{}{}", value.child_value(), type == "float3" ? " 1" : "").c_str();
    }
  }
}

}  // namespace

ColladaFile::ColladaFile(std::string_view text, Import& import) : import_(import) {
  const pugi::xml_parse_result result =
      document_.load_buffer(text.data(), text.size(), pugi::parse_default | pugi::parse_trim_pcdata);
  if (!result) import.refuse("line {}: damaged or cut short: {}", line_at(text, result.offset), result.description());
  if (!document_.child("COLLADA")) import.refuse("not COLLADA: it has no <COLLADA> element");
  check_accessors(document_.child("COLLADA"), text, import);
}

std::string ColladaFile::for_assimp() {
  const pugi::xml_node root = document_.child("COLLADA");
  motion_ = take_motion(root, import_);
  name_pathless_images(root);
  resolve_parameters(root);
  StringWriter rewritten;
  root.print(rewritten, "", pugi::format_raw);
  return std::move(rewritten.text);
}

glm::dmat4 ColladaFile::read_space() {
  const std::string_view axis = document_.child("COLLADA").child("asset").child_value("up_axis");
  import_.model.up = axis == "Z_UP" ? UpAxis::z : axis == "X_UP" ? UpAxis::x : UpAxis::y;
  return glm::dmat4(1);  // Assimp has applied the unit.
}

NodeContent ColladaFile::read_node(const aiScene& scene, const aiNode& source) {
  NodeContent node{source.mName.C_Str(), matrix_of(source)};
  if (const auto known = motion_.node_of.find(node.name); known != motion_.node_of.end()) {
    node.number = known->second;
    node.motion = motion_.nodes[node.number].transforms;
    if (motion_.deformers.contains(node.number)) node.deformer = &motion_.deformers.at(node.number);
  }
  node.materials.reserve(source.mNumMeshes);
  for (const unsigned mesh : std::span(source.mMeshes, source.mNumMeshes)) {
    node.materials.push_back(import_.options.materials ? read_material(scene, scene.mMeshes[mesh]->mMaterialIndex)
                                                       : -1);
  }
  return node;
}

}  // namespace cutrace
