#include "host/import/assimp_import.h"

#include <cmath>

#include "host/import/formats.h"
#include "host/import/texture_set.h"
#include "host/system/read_file.h"
#include "host/system/thread_count.h"
#include "host/system/worker.h"

namespace cutrace {
namespace {

/// Has a new worker process read the file. Its limits grow with the file, so that a small damaged one fails soon and a
/// large sound one has room.
std::vector<TextureRequest> read_in_worker(std::string_view bytes, Import& import) {
  const double megabytes = std::round(static_cast<double>(bytes.size()) / 1e6);
  const std::string hint = "the file is probably damaged";
  const std::string request = Serializer::pack(import.file, import.options, thread_count());
  const std::optional<Message> reply = Worker(assimp_service, {20 + 10 * megabytes, 1 + megabytes, hint, hint})
                                           .call(import.file, {bytes_of(request), bytes_of(bytes)});
  std::vector<TextureRequest> textures;
  if (reply) Serializer::unpack(reply->text(0), import.scene, import.model, import.left_out, textures);
  return textures;
}

/// Sets the plain value that a slot's texture multiplies.
void set_factor(Material& material, Slot slot, double factor) {
  const auto* parameter = std::ranges::find(material_parameters, slot, &MaterialParameter::slot);
  visit_member(material, parameter->member, [&]<class Value>(Value& value) {
    if constexpr (is_instance<Value, Keyed>) value = decltype(value.at(0))(factor);
  });
}

/// Gives a material a texture, which takes the place of its slot's plain value.
void set_texture(Material& material, const TextureRequest& request, TextureSet& textures) {
  const Slot slot = request.slot;
  Texture texture = request.texture;
  if (texture.bitmap < 0) {
    if (slot == Slot::color && material.color.at(0) == glm::dvec3(0)) material.color = default_material(false).color;
    return;
  }
  if (request.inverted) texture.bitmap = textures.inverted(texture.bitmap);
  if (slot == Slot::roughness && material.specular.at(0) == 0) material.specular = 1.0;
  if (holds_normals(slot)) {
    texture.bitmap = textures.as_normal_map(texture.bitmap);
    texture.strength = static_cast<float>(request.factor);
  }
  if (slot == Slot::opacity) {
    texture.channel = textures.opacity_channel(texture.bitmap);
    if (textures.is_opaque_copy(texture.bitmap, material.texture(Slot::color).bitmap)) return;
  }
  set_factor(material, slot, request.factor);
  material.texture(slot) = texture;
}

}  // namespace

void read_fbx_or_collada(std::string bytes, Import& import) {
  const auto read = assimp_in_this_process != nullptr ? assimp_in_this_process : read_in_worker;
  std::vector<TextureRequest> requests = read(std::exchange(bytes, {}), import);
  if (!import.options.materials) return;
  TextureSet textures(import);
  for (TextureRequest& request : requests) {
    request.texture.bitmap = request.embedded
                                 ? textures.add_embedded(request.name, request.bytes, request.slot)
                                 : textures.add_file(request.name, import.file.parent_path(), request.slot);
  }
  textures.decode();
  for (TextureRequest& request : requests) {
    request.texture.bitmap = textures.bitmap(request.texture.bitmap);
    set_texture(import.scene.materials[request.material], request, textures);
  }
  for (Mesh& mesh : import.scene.meshes) prefer_textures_to_colors(mesh, import.scene.materials);
}

}  // namespace cutrace
