#include <algorithm>
#include <cmath>
#include <map>
#include <pugixml.hpp>

#include "host/import/assimp/assimp_scene.h"
#include "host/import/formats.h"
#include "host/import/limits.h"
#include "host/import/nodes.h"
#include "host/import/words.h"

namespace cutrace {
namespace {

/// Checks what Assimp would take on trust: the depth of the elements, their counts, and the links between nodes.
class ColladaSurvey {
 public:
  ColladaSurvey(std::string_view text, const Import& import) : text_(text), import_(import) {
    pugi::xml_document document;
    if (const pugi::xml_parse_result result = document.load_buffer(text.data(), text.size()); !result) {
      refuse_at(result.offset, fmt::format("damaged or cut short: {}", result.description()));
    }
    if (!document.child("COLLADA")) import.refuse("not COLLADA: it has no <COLLADA> element");
    const std::string_view axis = trimmed(document.child("COLLADA").child("asset").child_value("up_axis"));
    up_ = axis == "Z_UP" ? UpAxis::z : axis == "X_UP" ? UpAxis::x : UpAxis::y;
    links_.push_back({"root"});
    visit(document, 0, 0);
    for (const auto& [node, target] : instances_) {
      if (const auto found = by_name_.find(target); found != by_name_.end())
        links_[node].children.push_back(found->second);
    }
    check_node_links(links_, import);
  }

  [[nodiscard]] UpAxis up() const { return up_; }

 private:
  [[noreturn]] void refuse_at(std::size_t offset, const std::string& cause) const {
    import_.refuse("line {}: {}", 1 + std::ranges::count(text_.substr(0, offset), '\n'), cause);
  }

  [[noreturn]] void refuse(const pugi::xml_node& element, std::string_view cause) const {
    refuse_at(element.offset_debug(), fmt::format("<{}> {}", printable(element.name()), cause));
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
    const auto belongs = [](char letter) { return (letter >= '0' && letter <= '9') || is_blank(letter); };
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
    }
  }

  void visit(const pugi::xml_node& element, std::size_t node, std::size_t depth) {
    const std::string_view name = element.name();
    if (depth > limits::nesting) {
      refuse_at(element.offset_debug(), fmt::format("elements nest deeper than the limit of {}", limits::nesting));
    }
    check_claims(element);
    if ((name == "p" || name == "vcount" || name == "v") && element.parent().child("input")) check_integers(element);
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
  }

  std::string_view text_;
  const Import& import_;
  UpAxis up_ = UpAxis::y;
  std::map<std::string, std::size_t, std::less<>> arrays_;  ///< Their counts, by id.
  std::vector<NodeLinks> links_;
  std::map<std::string, std::size_t> by_name_;
  std::vector<std::pair<std::size_t, std::string>> instances_;
};

}  // namespace

void read_collada(std::string bytes, Import& import) {
  import.model.up = ColladaSurvey(bytes, import).up();
  read_assimp_tree(*AssimpScene(bytes, "dae", import), 1, import);  // Assimp has applied the file's unit.
}

}  // namespace cutrace
