#include "host/assimp/fbx/rewrite.h"

#include <algorithm>
#include <array>

namespace cutrace {
namespace {

bool is_mesh(const FbxObject& object) {
  return object.kind == "Geometry" && object.type != "Shape" && !object.record->child("Vertices").name.empty();
}

/// Whether a layer of normals or the like does not say what its values belong to. Assimp would drop the whole mesh.
bool is_unmapped_layer(const FbxRecord& record) {
  return record.name.starts_with("LayerElement") && (record.child("MappingInformationType").values.empty() ||
                                                     record.child("ReferenceInformationType").values.empty());
}

class FbxRewriter {
 public:
  FbxRewriter(const FbxDocument& document, std::span<const FbxNode> nodes, const FbxDeformers& deformers)
      : document_(document),
        nodes_(nodes),
        deformers_(deformers),
        out_(document.records),
        written_(document.objects.size()) {}

  std::string rewrite() {
    out_.open("FBXHeaderExtension");
    out_.write("FBXVersion", {out_.integer(static_cast<std::int32_t>(document_.records.version))});
    out_.close();
    if (const FbxRecord& settings = document_.records.root.child("GlobalSettings"); settings.has_braces)
      out_.copy(settings);
    out_.open("Objects");
    write_objects();
    out_.close();
    out_.open("Connections");
    write_connections();
    out_.close();
    return out_.finish();
  }

 private:
  [[nodiscard]] std::size_t material_id(std::size_t slot) const { return document_.objects.size() + slot; }

  void open_object(std::string_view kind, std::size_t id, std::string_view name, std::string_view type) {
    const std::string full_name =
        document_.records.binary ? fmt::format("{}{}\1{}", name, '\0', kind) : fmt::format("{}::{}", kind, name);
    out_.open(kind, {out_.id(static_cast<std::int64_t>(id)), out_.string(full_name), out_.string(type)});
  }

  /// Only the transform is kept, since Assimp aborts at a node's properties of some other types.
  void write_node(const FbxObject& model, std::size_t number) {
    constexpr std::array kept{"Lcl Translation", "Lcl Rotation",   "Lcl Scaling",   "PreRotation",   "PostRotation",
                              "RotationOrder",   "RotationOffset", "RotationPivot", "ScalingOffset", "ScalingPivot"};
    open_object("Model", model.index, std::to_string(number), "Mesh");
    out_.open("Properties70");
    for (const char* name : kept) {
      if (model.properties.own().contains(name)) out_.copy(*model.properties.find(name));
    }
    out_.close();
    out_.close();
    written_[model.index] = true;
  }

  void write_objects() {
    std::size_t slots = 0;
    for (std::size_t i = 1; i < nodes_.size(); ++i) {
      write_node(*nodes_[i].model, i);
      slots = std::max(slots, nodes_[i].model->sources_of_kind("Material").size());
    }
    for (std::size_t slot = 0; slot < slots; ++slot) {
      open_object("Material", material_id(slot), std::to_string(slot), "");
      out_.close();
    }
    for (const FbxObject& object : document_.objects) {
      if (!is_mesh(object)) continue;
      open_object(object.kind, object.index, object.name, object.type);
      const auto deformer = deformers_.find(&object);
      for (const FbxRecord& child : object.record->children) {
        if (child.name == "Vertices" && deformer != deformers_.end()) {
          out_.write(child.name, {out_.array(point_tags(deformer->second.points.size()))});
        } else if (!is_unmapped_layer(child)) {
          out_.copy(child);
        }
      }
      out_.close();
      written_[object.index] = true;
    }
  }

  void connect(std::size_t source, int destination, std::string_view property = "") {
    std::vector values{out_.string(property.empty() ? "OO" : "OP"), out_.id(static_cast<std::int64_t>(source)),
                       out_.id(destination)};
    if (!property.empty()) values.push_back(out_.string(property));
    out_.write("C", values);
  }

  void write_connections() {
    for (const FbxNode& node : nodes_.subspan(1)) {
      connect(node.model->index, nodes_[node.parent].model->index);
      const std::size_t slots = node.model->sources_of_kind("Material").size();
      for (std::size_t slot = 0; slot < slots; ++slot) connect(material_id(slot), node.model->index);
    }
    for (const FbxObject& object : document_.objects) {
      for (const auto& [source, property] : object.sources) {
        const bool in_tree = source->kind == "Model" && object.kind == "Model";
        if (written_[object.index] && written_[source->index] && !in_tree)
          connect(source->index, object.index, property);
      }
    }
  }

  const FbxDocument& document_;
  std::span<const FbxNode> nodes_;
  const FbxDeformers& deformers_;
  FbxWriter out_;
  std::vector<bool> written_;
};

}  // namespace

std::string rewrite_fbx(const FbxDocument& document, std::span<const FbxNode> nodes, const FbxDeformers& deformers) {
  return FbxRewriter(document, nodes, deformers).rewrite();
}

}  // namespace cutrace
