#include "host/import/gltf/accessor.h"

#include <array>

namespace cutrace {
namespace {

/// Returns 0 for a type that glTF does not have.
std::size_t component_bytes(int type) {
  if (type == TINYGLTF_COMPONENT_TYPE_INT || type == TINYGLTF_COMPONENT_TYPE_DOUBLE) return 0;
  return std::max(0, tinygltf::GetComponentSizeInBytes(type));
}

}  // namespace

Accessor::Accessor(const Gltf& gltf, int index) {
  static constexpr std::array<char, 64> zeros{};
  const tinygltf::Accessor& source = gltf.item(gltf.model.accessors, index, "accessor");
  data_ = zeros.data();
  count_ = source.count;
  type_ = source.componentType;
  components_ = tinygltf::GetNumComponentsInType(source.type);
  normalized_ = source.normalized;
  const std::size_t bytes = component_bytes(type_) * components_;
  if (bytes == 0) gltf.import.refuse("accessor {} has the unknown component type {}", index, type_);

  const auto locate = [&](int view, std::size_t offset, std::size_t count, std::size_t stride, std::size_t size) {
    const std::string_view range = gltf.view(view);
    if (offset > range.size() ||
        (count > 0 && (size > range.size() - offset || count - 1 > (range.size() - offset - size) / stride))) {
      gltf.import.refuse("accessor {} has {} elements, more than buffer view {} holds", index, count, view);
    }
    return range.data() + offset;
  };
  if (source.bufferView >= 0) {
    stride_ = std::max(bytes, gltf.item(gltf.model.bufferViews, source.bufferView, "buffer view").byteStride);
    data_ = locate(source.bufferView, source.byteOffset, count_, stride_, bytes);
  }
  if (!source.sparse.isSparse) return;

  const auto& sparse = source.sparse;
  const std::size_t width = component_bytes(sparse.indices.componentType);
  if (width == 0) gltf.import.refuse("accessor {} has sparse indices of an unknown type", index);
  const char* places = locate(sparse.indices.bufferView, sparse.indices.byteOffset, sparse.count, width, width);
  const char* values = locate(sparse.values.bufferView, sparse.values.byteOffset, sparse.count, bytes, bytes);
  for (int i = 0; i < sparse.count; ++i) {
    std::uint32_t place = 0;
    std::memcpy(&place, places + i * width, width);
    if (place >= count_)
      gltf.import.refuse("accessor {}: sparse index {} is out of range: there are {}", index, place, count_);
    replaced_.emplace_hint(replaced_.end(), place, values + i * bytes);
  }
}

Accessor::Accessor(std::string bytes, int component_type, int components, bool normalized)
    : owned_(std::make_shared<const std::string>(std::move(bytes))),
      data_(owned_->data()),
      stride_(component_bytes(component_type) * components),
      count_(owned_->size() / stride_),
      type_(component_type),
      components_(components),
      normalized_(normalized) {}

bool Accessor::holds_indices() const {
  return components_ == 1 && !normalized_ &&
         (type_ == TINYGLTF_COMPONENT_TYPE_UNSIGNED_BYTE || type_ == TINYGLTF_COMPONENT_TYPE_UNSIGNED_SHORT ||
          type_ == TINYGLTF_COMPONENT_TYPE_UNSIGNED_INT);
}

}  // namespace cutrace
