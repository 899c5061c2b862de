#include "host/assimp/collada/controllers.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <glm/gtc/type_ptr.hpp>

namespace cutrace {
namespace {

void set_attribute(pugi::xml_node element, const char* name, const std::string& value) {
  (element.attribute(name) ? element.attribute(name) : element.append_attribute(name)) = value.c_str();
}

/// The use of a controller by a node.
struct ControllerUse {
  pugi::xml_node instance;
  pugi::xml_node skin;
  pugi::xml_node morph;
  pugi::xml_node geometry;
};

/// Makes an <instance_controller> an <instance_geometry> in a new child node, which has the skin's bind shape matrix.
ControllerUse replace_controller(const pugi::xml_node& instance, const ColladaIds& ids) {
  ControllerUse use;
  const char* url = instance.attribute("url").value();
  use.skin = ids.find(url).child("skin");
  if (use.skin) url = use.skin.attribute("source").value();
  use.morph = ids.find(url).child("morph");
  if (use.morph) url = use.morph.attribute("source").value();
  use.geometry = ids.find(url);
  pugi::xml_node holder = instance.parent().append_child("node");
  if (const pugi::xml_node shape = use.skin.child("bind_shape_matrix")) holder.append_copy(shape).set_name("matrix");
  use.instance = holder.append_move(instance);
  use.instance.set_name("instance_geometry");
  set_attribute(use.instance, "url", url);
  return use;
}

/// Adds a copy of a geometry that has tags for its points.
void add_tagged_copy(const pugi::xml_node& geometry, std::size_t points, const std::string& id) {
  const pugi::xml_node copy = geometry.parent().append_copy(geometry);
  set_attribute(copy, "id", id);
  const std::string source = fmt::format(
      R"(<source id="{0}-tags"><float_array id="{0}-array" count="{1}">{2}</float_array><technique_common>)"
      R"(<accessor source="#{0}-array" count="{3}" stride="3"><param name="X" type="float"/><param name="Y" type="float"/>)"
      R"(<param name="Z" type="float"/></accessor></technique_common></source>)",
      id, 3 * points, fmt::join(point_tags(points), " "), points);
  pugi::xml_node mesh = copy.child("mesh");
  mesh.append_buffer(source.data(), source.size());
  mesh.prepend_move(mesh.last_child());
  set_attribute(mesh.child("vertices").find_child_by_attribute("input", "semantic", "POSITION"), "source",
                "#" + id + "-tags");
}

class MotionReader {
 public:
  MotionReader(const pugi::xml_node& root, Import& import) : ids_(root), animation_(root, ids_, import) {
    std::vector<ControllerUse> uses;
    for (const pugi::xpath_node& found : root.select_nodes("//node/instance_controller"))
      uses.push_back(replace_controller(found.node(), ids_));
    if (!import.options.posed) return;
    pugi::xpath_node_set nodes = root.select_nodes("//node");
    nodes.sort();
    for (const pugi::xpath_node& found : nodes) add_node(found.node(), import);
    for (const ControllerUse& use : uses) read_controller(use);
  }

  ColladaMotion motion;

 private:
  void add_node(const pugi::xml_node& node, const Import& import) {
    const int number = append(motion.nodes, animation_.node_motion(node, import));
    if (const auto parent = numbers_.find(node.parent()); parent != numbers_.end())
      motion.nodes[number].parent = parent->second;
    numbers_[node] = number;
    if (node.attribute("id").empty() || motion.node_of.contains(node.attribute("id").value()))
      set_attribute(node, "id", fmt::format("node {}", number));
    motion.node_of[node.attribute("id").value()] = number;
    for (const char* key : {"name", "id", "sid"}) named_[key].try_emplace(node.attribute(key).value(), node);
  }

  [[nodiscard]] std::vector<glm::dvec3> points_of(const pugi::xml_node& geometry) const {
    const ColladaSource source = ids_.read(geometry.child("mesh").child("vertices"), "POSITION");
    std::vector<glm::dvec3> points(source.width >= 3 ? source.rows() : 0);
    for (std::size_t i = 0; i < points.size(); ++i) points[i] = glm::make_vec3(&source.numbers[i * source.width]);
    return points;
  }

  /// Returns the number of the node that a skin names, or -1. It should be a sid in one of the instance's skeletons.
  int find_joint(const std::string& name, const pugi::xml_node& instance) {
    const auto has_sid = [&](const pugi::xml_node& node) {
      return name == node.attribute("sid").value() && numbers_.contains(node);
    };
    for (const pugi::xml_node& skeleton : instance.children("skeleton")) {
      const pugi::xml_node root = ids_.find(skeleton.child_value());
      if (const pugi::xml_node found = has_sid(root) ? root : root.find_node(has_sid)) return numbers_[found];
    }
    for (const char* key : {"sid", "id", "name"}) {
      if (named_[key].contains(name)) return numbers_[named_[key][name]];
    }
    return -1;
  }

  /// `shape` is the bind shape matrix.
  FileSkin read_skin(const ControllerUse& use, const glm::dmat4& shape, std::size_t points) {
    const ColladaSource names = ids_.read(use.skin.child("joints"), "JOINT");
    const ColladaSource matrices = ids_.read(use.skin.child("joints"), "INV_BIND_MATRIX");
    FileSkin skin;
    std::vector<int> joint_of(std::min(names.words.size(), matrices.numbers.size() / 16), -1);
    for (std::size_t i = 0; i < joint_of.size(); ++i) {
      const int node = find_joint(std::string(names.words[i]), use.instance);
      if (node >= 0)
        joint_of[i] = append(skin.joints, {node, glm::transpose(glm::make_mat4(&matrices.numbers[16 * i])) * shape});
    }
    read_weights(use.skin.child("vertex_weights"), joint_of, points, skin);
    return skin;
  }

  void read_weights(const pugi::xml_node& list, std::span<const int> joint_of, std::size_t points,
                    FileSkin& skin) const {
    const auto offset_of = [&](const char* semantic) -> std::size_t {
      return list.find_child_by_attribute("input", "semantic", semantic).attribute("offset").as_uint();
    };
    const std::size_t joint_offset = offset_of("JOINT");
    const std::size_t weight_offset = offset_of("WEIGHT");
    const std::size_t stride = std::max(joint_offset, weight_offset) + 1;
    const std::vector<double> weights = ids_.read(list, "WEIGHT").numbers;
    const std::vector<double> counts = numbers_in(list.child("vcount"));
    const std::vector<double> indices = numbers_in(list.child("v"));
    const auto index_at = [&](std::size_t place, std::size_t size) {
      return indices[place] >= 0 && indices[place] < static_cast<double>(size) ? static_cast<int>(indices[place]) : -1;
    };
    std::size_t at = 0;
    for (std::uint32_t point = 0; point < std::min(points, counts.size()); ++point) {
      for (int i = 0; i < counts[point] && at + stride <= indices.size(); ++i, at += stride) {
        const int joint = index_at(at + joint_offset, joint_of.size());
        const int weight = index_at(at + weight_offset, weights.size());
        if (joint >= 0 && weight >= 0 && joint_of[joint] >= 0)
          skin.weights.push_back({point, static_cast<std::uint32_t>(joint_of[joint]), weights[weight]});
      }
    }
  }

  void read_morph(const pugi::xml_node& morph, Deformer& deformer) const {
    const pugi::xml_node list = morph.child("targets");
    const std::vector<std::string_view> shapes = ids_.read(list, "MORPH_TARGET").words;
    const std::vector<double> stored = ids_.read(list, "MORPH_WEIGHT").numbers;
    const bool relative = std::string_view(morph.attribute("method").value()) == "RELATIVE";
    for (std::size_t k = 0; k < std::min(shapes.size(), stored.size()); ++k) {
      MorphTarget target{animation_.number_track(ids_.input(list, "MORPH_WEIGHT"), k, stored[k])};
      if (!target.weight.animated() && target.weight.at(0) == 0) continue;
      const std::vector<glm::dvec3> points = points_of(ids_.find(shapes[k]));
      for (std::uint32_t i = 0; i < std::min(points.size(), deformer.points.size()); ++i)
        add_morph_offset({i, relative ? points[i] : points[i] - deformer.points[i]}, target);
      deformer.targets.push_back(std::move(target));
    }
  }

  void read_controller(const ControllerUse& use) {
    const int holder = numbers_[use.instance.parent()];
    Deformer deformer{points_of(use.geometry)};
    deformer.skin = read_skin(use, motion.nodes[holder].matrix, deformer.points.size());
    if (!skin_matters(deformer.skin, holder, motion.nodes, deformer.points)) deformer.skin = {};
    read_morph(use.morph, deformer);
    if (deformer.points.empty() || (deformer.targets.empty() && deformer.skin.joints.empty())) return;
    const std::string id = fmt::format("deformed-by-node-{}", holder);
    add_tagged_copy(use.geometry, deformer.points.size(), id);
    set_attribute(use.instance, "url", "#" + id);
    motion.deformers.emplace(holder, std::move(deformer));
  }

  ColladaIds ids_;
  ColladaAnimation animation_;
  std::map<pugi::xml_node, int> numbers_;
  std::map<std::string_view, std::map<std::string, pugi::xml_node>> named_;  ///< Nodes, by an attribute and its value.
};

}  // namespace

ColladaMotion take_motion(pugi::xml_node root, Import& import) {
  const bool moves = root.select_node("library_controllers/controller | library_animations/animation");
  ColladaMotion motion = moves ? MotionReader(root, import).motion : ColladaMotion{};
  for (const char* taken : {"library_controllers", "library_animations", "library_animation_clips"}) {
    while (root.remove_child(taken)) {
    }
  }
  return motion;
}

}  // namespace cutrace
