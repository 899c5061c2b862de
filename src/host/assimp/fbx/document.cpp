#include "host/assimp/fbx/document.h"

#include <unordered_map>

namespace cutrace {
namespace {

/// Text writes `Kind::name`, and binary writes the name, the bytes 0 and 1, and the kind.
std::string_view object_name(const FbxValue& value) {
  const std::string_view text = value.string();
  if (value.binary) return text.substr(0, text.find('\0'));
  const std::size_t colons = text.find("::");
  return colons == std::string_view::npos ? text : text.substr(colons + 2);
}

}  // namespace

FbxProperties::FbxProperties(const FbxRecord& owner, const FbxProperties* defaults) : defaults_(defaults) {
  for (const FbxRecord& record : owner.child("Properties70").children) {
    if (record.values.size() > first_value) own_[record.value().string()] = &record;
  }
}

const FbxRecord* FbxProperties::find(std::string_view name) const {
  const auto entry = own_.find(name);
  return entry != own_.end() ? entry->second : defaults_ != nullptr ? defaults_->find(name) : nullptr;
}

std::string_view FbxProperties::string(std::string_view name) const {
  const FbxRecord* record = find(name);
  return record != nullptr ? record->value(first_value).string() : "";
}

double FbxProperties::number(std::string_view name, double fallback) const {
  return vector(name, glm::dvec3(fallback)).x;
}

glm::dvec3 FbxProperties::vector(std::string_view name, const glm::dvec3& fallback) const {
  const FbxRecord* record = find(name);
  glm::dvec3 vector = fallback;
  for (int i = 0; record != nullptr && i < 3; ++i) vector[i] = record->value(first_value + i).number();
  return vector;
}

float FbxProperties::single(std::string_view name, float fallback) const { return color(name, fallback).x; }

glm::vec3 FbxProperties::color(std::string_view name, float fallback) const {
  const FbxRecord* record = find(name);
  glm::vec3 color(fallback);
  for (int i = 0; record != nullptr && i < 3; ++i) {
    color[i] = record->value(first_value + i < record->values.size() ? first_value + i : first_value).single();
  }
  return color;
}

std::vector<const FbxObject*> FbxObject::sources_of_kind(std::string_view source_kind) const {
  std::vector<const FbxObject*> found;
  for (const FbxConnection& source : sources) {
    if (source.object->kind == source_kind && source.property.empty()) found.push_back(source.object);
  }
  return found;
}

FbxDocument::FbxDocument(std::string_view bytes, const Import& import)
    : records(parse_fbx(bytes, import)),
      settings(records.root.child("GlobalSettings"), nullptr),
      from_blender(records.root.child("FBXHeaderExtension").child("Creator").value().string().starts_with("Blender")) {
  for (const FbxRecord& kind : records.root.child("Definitions").children) {
    templates_.try_emplace(kind.value().string(), kind.child("PropertyTemplate"), nullptr);
  }
  const FbxRecord& list = records.root.child("Objects");
  objects.reserve(1 + list.children.size());
  std::unordered_map<std::int64_t, FbxObject*> by_id{{0, &objects.emplace_back(FbxObject{.record = &list})}};
  for (const FbxRecord& record : list.children) {
    FbxObject& object = objects.emplace_back(FbxObject{.record = &record,
                                                       .index = static_cast<int>(objects.size()),
                                                       .kind = record.name,
                                                       .type = record.value(2).string(),
                                                       .name = object_name(record.value(1)),
                                                       .properties = {record, &templates_[record.name]}});
    by_id.try_emplace(record.value().integer(), &object);
  }
  for (const FbxRecord& record : records.root.child("Connections").children) {
    const std::string_view ends = record.value().string();  // "O" is an object, and "P" one of its properties.
    const auto source = by_id.find(record.value(1).integer());
    const auto destination = by_id.find(record.value(2).integer());
    if (!ends.starts_with('O') || source == by_id.end() || destination == by_id.end()) continue;
    destination->second->sources.push_back({source->second, record.value(3).string()});
    source->second->destinations.push_back({destination->second, record.value(3).string()});
  }
}

}  // namespace cutrace
