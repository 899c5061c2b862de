#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <glm/glm.hpp>
#include <limits>
#include <map>
#include <memory>
#include <string>

#include "host/import/gltf/document.h"

namespace cutrace {

/// A glTF accessor of any form, whose bounds have been checked.
class Accessor {
 public:
  /// Throws Error.
  Accessor(const Gltf& gltf, int index);

  /// Owns its packed elements, as a decompressed one does.
  Accessor(std::string bytes, int component_type, int components, bool normalized);

  [[nodiscard]] std::size_t size() const { return count_; }
  [[nodiscard]] int components() const { return components_; }
  [[nodiscard]] bool holds_indices() const;

  /// The number of elements that the file really holds. With no view, all but the sparse ones are implied zeros.
  [[nodiscard]] std::size_t stored() const { return stride_ == 0 ? replaced_.size() : count_; }

  /// Components that it lacks are 0, but the fourth is 1.
  [[nodiscard]] glm::dvec4 operator[](std::size_t index) const {
    const char* bytes = element(index);
    glm::dvec4 value(0, 0, 0, 1);
    for (int i = 0; i < std::min(components_, 4); ++i) value[i] = component(bytes, i);
    return value;
  }

  [[nodiscard]] double number(std::size_t index, int i = 0) const { return component(element(index), i); }

 private:
  [[nodiscard]] const char* element(std::size_t index) const {
    if (!replaced_.empty()) {
      if (const auto entry = replaced_.find(index); entry != replaced_.end()) return entry->second;
    }
    return data_ + index * stride_;
  }

  template <class T>
  [[nodiscard]] double stored_as(const char* bytes, int i) const {
    T value;
    std::memcpy(&value, bytes + i * sizeof(T), sizeof(T));
    if (std::is_floating_point_v<T> || !normalized_) return value;
    return std::max(-1.0, static_cast<double>(value) / std::numeric_limits<T>::max());
  }

  [[nodiscard]] double component(const char* bytes, int i) const {
    switch (type_) {
      case TINYGLTF_COMPONENT_TYPE_FLOAT:
        return stored_as<float>(bytes, i);
      case TINYGLTF_COMPONENT_TYPE_BYTE:
        return stored_as<std::int8_t>(bytes, i);
      case TINYGLTF_COMPONENT_TYPE_UNSIGNED_BYTE:
        return stored_as<std::uint8_t>(bytes, i);
      case TINYGLTF_COMPONENT_TYPE_SHORT:
        return stored_as<std::int16_t>(bytes, i);
      case TINYGLTF_COMPONENT_TYPE_UNSIGNED_SHORT:
        return stored_as<std::uint16_t>(bytes, i);
      default:
        return stored_as<std::uint32_t>(bytes, i);
    }
  }

  std::shared_ptr<const std::string> owned_;
  const char* data_ = nullptr;
  std::size_t stride_ = 0;
  std::size_t count_ = 0;
  int type_ = 0;
  int components_ = 0;
  bool normalized_ = false;
  std::map<std::size_t, const char*> replaced_;
};

/// A primitive's accessors by the names of its attributes, Gltf::indices among them. Draco's are decoded.
std::map<std::string, Accessor> primitive_accessors(const Gltf& gltf, const tinygltf::Primitive& primitive);

}  // namespace cutrace
