#include <draco/compression/decode.h>

#include "host/import/gltf/accessor.h"
#include "host/import/words.h"

namespace cutrace {
namespace {

/// Returns 0 for a type that glTF does not have.
int gltf_component_type(draco::DataType type) {
  static const std::map<draco::DataType, int> types{{draco::DT_INT8, TINYGLTF_COMPONENT_TYPE_BYTE},
                                                    {draco::DT_UINT8, TINYGLTF_COMPONENT_TYPE_UNSIGNED_BYTE},
                                                    {draco::DT_INT16, TINYGLTF_COMPONENT_TYPE_SHORT},
                                                    {draco::DT_UINT16, TINYGLTF_COMPONENT_TYPE_UNSIGNED_SHORT},
                                                    {draco::DT_UINT32, TINYGLTF_COMPONENT_TYPE_UNSIGNED_INT},
                                                    {draco::DT_FLOAT32, TINYGLTF_COMPONENT_TYPE_FLOAT}};
  return types.contains(type) ? types.at(type) : 0;
}

std::map<std::string, Accessor> decode_draco(const Gltf& gltf, const tinygltf::Primitive& primitive,
                                             const tinygltf::Value& compression) {
  const int view = index_or_none(member(compression, "bufferView"));
  const std::string_view packed = gltf.view(view);
  draco::DecoderBuffer buffer;
  buffer.Init(packed.data(), packed.size());
  draco::Mesh mesh;
  if (const draco::Status status = draco::Decoder().DecodeBufferToGeometry(&buffer, &mesh); !status.ok()) {
    gltf.import.refuse("the Draco data in buffer view {} is damaged: {}", view, status.error_msg());
  }

  std::map<std::string, Accessor> accessors;
  std::string faces;
  for (draco::FaceIndex i(0); i < mesh.num_faces(); ++i) {
    faces.append(reinterpret_cast<const char*>(mesh.face(i).data()), sizeof(draco::Mesh::Face));
  }
  accessors.try_emplace(Gltf::indices, std::move(faces), TINYGLTF_COMPONENT_TYPE_UNSIGNED_INT, 1, false);
  for (const auto& [name, index] : primitive.attributes) {
    const int id = index_or_none(member(member(compression, "attributes"), name));
    if (id < 0) continue;
    const draco::PointAttribute* attribute = mesh.GetAttributeByUniqueId(id);
    const int type = attribute != nullptr ? gltf_component_type(attribute->data_type()) : 0;
    if (type == 0 || attribute->num_components() == 0) {
      gltf.import.refuse("the Draco data in buffer view {} lacks {}", view, printable(name));
    }
    std::string values;
    for (draco::PointIndex i(0); i < mesh.num_points(); ++i) {
      if (attribute->mapped_index(i).value() >= attribute->size()) {
        gltf.import.refuse("the Draco data in buffer view {} has an index out of range", view);
      }
      values.append(reinterpret_cast<const char*>(attribute->GetAddressOfMappedIndex(i)), attribute->byte_stride());
    }
    accessors.try_emplace(name, std::move(values), type, attribute->num_components(),
                          gltf.item(gltf.model.accessors, index, "accessor").normalized);
  }
  return accessors;
}

}  // namespace

std::map<std::string, Accessor> primitive_accessors(const Gltf& gltf, const tinygltf::Primitive& primitive) {
  const tinygltf::Value& compression = extension(primitive.extensions, "KHR_draco_mesh_compression");
  std::map<std::string, Accessor> accessors;
  if (compression.IsObject()) accessors = decode_draco(gltf, primitive, compression);
  for (const auto& [name, index] : primitive.attributes) accessors.try_emplace(name, gltf, index);
  return accessors;
}

}  // namespace cutrace
