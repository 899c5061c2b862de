#include <algorithm>
#include <cmath>
#include <map>
#include <pugixml.hpp>
#include <sstream>

#include "host/import/assimp/assimp_scene.h"
#include "host/import/formats.h"
#include "host/import/nodes.h"
#include "host/import/words.h"
#include "host/system/limits.h"

namespace cutrace {
namespace {

std::ptrdiff_t line_at(std::string_view text, std::size_t offset) {
  return 1 + std::ranges::count(text.substr(0, offset), '\n');
}

/// Checks what Assimp would take on trust: the depth of the elements, their counts, and the links between nodes.
class ColladaSurvey {
 public:
  ColladaSurvey(const pugi::xml_document& document, std::string_view text, const Import& import)
      : text_(text), import_(import) {
    links_.push_back({"root"});
    visit(document, 0, 0);
    for (const auto& [node, target] : instances_) {
      if (const auto found = by_name_.find(target); found != by_name_.end())
        links_[node].children.push_back(found->second);
    }
    check_node_links(links_, import);
  }

 private:
  [[noreturn]] void refuse(const pugi::xml_node& element, std::string_view cause) const {
    import_.refuse("line {}: <{}> {}", line_at(text_, element.offset_debug()), printable(element.name()), cause);
  }

  void check_claims(const pugi::xml_node& element) const {
    for (const char* size : {"count", "stride", "offset"}) {
      const std::string_view claim = trimmed(element.attribute(size).as_string("0"));
      if (claim.find_first_not_of("0123456789") != std::string_view::npos ||
          parse_number(claim).value_or(HUGE_VAL) > static_cast<double>(text_.size())) {
        refuse(element, fmt::format("has a {} of '{}', which the file cannot hold", size, printable(claim)));
      }
    }
  }

  /// At any other letter Assimp adds zeros to the list until the memory is full.
  void check_integers(const pugi::xml_node& element) const {
    const std::string_view list = element.text().get();
    const auto belongs = [](char letter) {
      return (letter >= '0' && letter <= '9') || (is_blank(letter) && letter != '\v' && letter != '\f');
    };
    const bool is_counts = element.name() == std::string_view("vcount");
    const auto is_odd = [&](char letter) { return !belongs(letter) && (letter != '-' || is_counts); };
    if (std::ranges::any_of(list, is_odd)) refuse(element, "holds something that is not an index");
    double corners = 0;
    for (std::string_view rest = is_counts ? trimmed(list) : ""; !rest.empty();)
      corners += parse_number(take_word(rest)).value_or(HUGE_VAL);
    if (corners > static_cast<double>(text_.size())) refuse(element, "counts more corners than the file can hold");
  }

  void check_mesh(const pugi::xml_node& mesh) const {
    for (const pugi::xml_node& part : mesh.children()) {
      if (const pugi::xml_node accessor = part.child("technique_common").child("accessor")) {
        const std::string_view source = accessor.attribute("source").value();
        const auto array = arrays_.find(source.substr(source.empty() ? 0 : 1));
        const std::size_t stride = accessor.attribute("stride").as_uint(1);
        const std::size_t end = accessor.attribute("offset").as_uint() + stride * accessor.attribute("count").as_uint();
        if (array == arrays_.end() || end > array->second || stride == 0)
          refuse(accessor, "reads past its <float_array>");
      }
      if (part.child("p") &&
          (!part.attribute("count") || !part.find_child_by_attribute("input", "semantic", "VERTEX"))) {
        refuse(part, "lacks its count or its vertices");
      }
      if (part.name() == std::string_view("polylist") && part.child("p") && !part.child("p").previous_sibling("vcount"))
        refuse(part, "lacks its <vcount>");
    }
  }

  /// A texture names a sampler, which names a surface, which names an image. Assimp would follow a ring for ever.
  void check_effect(const pugi::xml_node& effect) const {
    const char* const too_long = ".//@texture[string-length() > 1000] | .//newparam//text()[string-length() > 1000]";
    if (effect.select_node(too_long)) refuse(effect, "has a name of more than 1000 letters");
    std::map<std::string_view, std::string_view> references;
    for (const pugi::xpath_node& found : effect.select_nodes(".//newparam")) {
      const pugi::xml_node target = found.node().select_node(".//source | .//init_from").node();
      references[found.node().attribute("sid").value()] = target.child_value();
    }
    for (auto [sid, target] : references) {
      for (std::size_t steps = 0; references.contains(target); target = references.at(target)) {
        if (++steps > limits::nesting)
          refuse(effect, fmt::format("has a ring of parameters through '{}'", printable(sid)));
      }
    }
  }

  void visit(const pugi::xml_node& element, std::size_t node, std::size_t depth) {
    const std::string_view name = element.name();
    if (depth > limits::nesting) {
      refuse(element, fmt::format("and its parents nest deeper than the limit of {}", limits::nesting));
    }
    check_claims(element);
    if (name == "p" || name == "vcount") check_integers(element);
    if (name == "float_array") arrays_[element.attribute("id").value()] = element.attribute("count").as_uint();
    if (name == "node" || name == "visual_scene") {
      links_[node].children.push_back(links_.size());
      node = append(links_, {fmt::format("'{}'", element.attribute("id").value())});
      // Assimp falls back on a node's name.
      by_name_[element.attribute("id").value()] = node;
      by_name_.emplace(element.attribute("name").value(), node);
    }
    if (const std::string_view url = element.attribute("url").value();
        name == "instance_node" && url.starts_with('#')) {
      instances_.emplace_back(node, url.substr(1));
    }
    for (const pugi::xml_node& child : element.children()) visit(child, node, depth + 1);
    if (name == "mesh") check_mesh(element);
    if (name == "effect") check_effect(element);
  }

  std::string_view text_;
  const Import& import_;
  std::map<std::string, std::size_t, std::less<>> arrays_;  ///< Their counts, by id.
  std::vector<NodeLinks> links_;
  std::map<std::string, std::size_t> by_name_;
  std::vector<std::pair<std::size_t, std::string>> instances_;
};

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

void read_collada(std::string bytes, Import& import) {
  std::ostringstream plain;
  {
    pugi::xml_document document;
    const pugi::xml_parse_result result =
        document.load_buffer(bytes.data(), bytes.size(), pugi::parse_default | pugi::parse_trim_pcdata);
    if (!result)
      import.refuse("line {}: damaged or cut short: {}", line_at(bytes, result.offset), result.description());
    const pugi::xml_node root = document.child("COLLADA");
    if (!root) import.refuse("not COLLADA: it has no <COLLADA> element");
    const std::string_view axis = root.child("asset").child_value("up_axis");
    import.model.up = axis == "Z_UP" ? UpAxis::z : axis == "X_UP" ? UpAxis::x : UpAxis::y;
    const ColladaSurvey survey(document, bytes, import);
    keep_bind_pose(root);
    name_pathless_images(root);
    root.print(plain, "", pugi::format_raw);
    bytes = std::string();
  }
  read_assimp_tree(*AssimpScene(plain.view(), "dae", import), 1, import);  // Assimp has applied the file's unit.
}

}  // namespace cutrace
