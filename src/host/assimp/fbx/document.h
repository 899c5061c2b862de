// The objects of an FBX file, with their properties and the connections between them.
#pragma once

#include <map>
#include <optional>

#include "host/assimp/fbx/records.h"

namespace cutrace {

/// Named values. One that an object lacks comes from the file's template for objects of its kind.
class FbxProperties {
 public:
  FbxProperties() = default;
  FbxProperties(const FbxRecord& owner, const FbxProperties* defaults);

  /// The record's values start at `first_value`, after its name, its two types and its flags.
  static constexpr std::size_t first_value = 4;
  using Records = std::map<std::string_view, const FbxRecord*>;

  [[nodiscard]] const Records& own() const { return own_; }
  [[nodiscard]] const FbxRecord* find(std::string_view name) const;

  [[nodiscard]] std::string_view string(std::string_view name) const;
  [[nodiscard]] double number(std::string_view name, double fallback) const;
  [[nodiscard]] glm::dvec3 vector(std::string_view name, const glm::dvec3& fallback) const;

  /// These two round as FbxValue::single does. As a colour, one number is a grey.
  [[nodiscard]] float single(std::string_view name, float fallback) const;
  [[nodiscard]] glm::vec3 color(std::string_view name, float fallback) const;

 private:
  Records own_;
  const FbxProperties* defaults_ = nullptr;
};

struct FbxObject;

struct FbxConnection {
  const FbxObject* object = nullptr;  ///< The object at the other end.
  std::string_view property;          ///< The destination's property, if the source drives one.
};

struct FbxObject {
  const FbxRecord* record = nullptr;
  int index = 0;          ///< Its place in FbxDocument::objects.
  std::string_view kind;  ///< Such as "Model", which is a node, or "Geometry".
  std::string_view type;  ///< Such as "Mesh" or "LimbNode".
  std::string_view name;
  FbxProperties properties;
  std::vector<FbxConnection> sources;  ///< A node's sources are its children, its geometry and its materials.
  std::vector<FbxConnection> destinations;

  /// The sources of that kind that are connected to the object itself, and not to a property, in the file's order.
  [[nodiscard]] std::vector<const FbxObject*> sources_of_kind(std::string_view source_kind) const;
};

class FbxDocument {
 public:
  /// The bytes must outlive the document. Throws Error.
  FbxDocument(std::string_view bytes, const Import& import);
  FbxDocument(const FbxDocument&) = delete;
  FbxDocument& operator=(const FbxDocument&) = delete;
  ~FbxDocument() = default;

  FbxRecords records;
  FbxProperties settings;
  std::vector<FbxObject> objects;  ///< The first is the root node, which has no record of its own.
  bool from_blender = false;       ///< Blender gives some properties meanings of its own.

 private:
  std::map<std::string_view, FbxProperties> templates_;
};

}  // namespace cutrace
