#include "host/assimp/fbx/textures.h"

#include <algorithm>
#include <cmath>

#include "host/import/words.h"

namespace cutrace {
namespace {

/// The file that a texture or a video names, if any. The shaders of 3ds Max hold it in a property.
std::string_view file_of(const FbxObject& object) {
  for (const char* key : {"RelativeFilename", "FileName", "Filename"}) {
    if (const std::string_view name = object.record->child(key).value().string(); !name.empty()) return name;
  }
  for (const auto& [name, record] : object.properties.own()) {
    if (lower_case(name).ends_with("|filename")) return object.properties.string(name);
  }
  return "";
}

/// The textures that name a file, among a texture and those that it is made of.
std::vector<const FbxObject*> images_in(const FbxObject& texture) {
  std::vector<const FbxObject*> images;
  std::vector<const FbxObject*> found{&texture};
  std::set<const FbxObject*> seen{&texture};
  for (std::size_t i = 0; i < found.size(); ++i) {
    if (!file_of(*found[i]).empty()) images.push_back(found[i]);
    for (const FbxConnection& source : found[i]->sources) {
      if (source.object->kind.ends_with("Texture") && seen.insert(source.object).second) found.push_back(source.object);
    }
  }
  return images;
}

/// Binary holds the bytes of an image, and text holds pieces of base64.
std::string bytes_of_image(const FbxRecord& content) {
  std::string bytes;
  for (const FbxValue& piece : content.values) bytes += piece.binary ? piece.string() : decode_base64(piece.string());
  return bytes;
}

Texture texture_settings(const FbxObject& texture, const FbxMap& map, bool from_blender) {
  const FbxProperties& properties = texture.properties;
  // Older writers give these two as records and not as properties.
  const auto pair = [&](const char* property, const char* older, float fallback) {
    const FbxRecord& record = texture.record->child(older);
    if (properties.own().contains(property) || record.values.size() < 2)
      return glm::vec2(properties.color(property, fallback));
    return glm::vec2(record.value(0).single(), record.value(1).single());
  };
  const auto wrap = [&](const char* name) { return properties.number(name, 0) == 1 ? Wrap::clamp : Wrap::repeat; };
  const glm::vec2 scale = pair("Scaling", "ModelUVScaling", 1);
  const glm::vec2 offset = pair("Translation", "ModelUVTranslation", 0);
  glm::mat2 linear(scale.x, 0, 0, scale.y);
  if (const float turn = properties.color("Rotation", 0).z; turn != 0) {
    const float radians = from_blender ? turn : glm::radians(turn);
    linear = glm::mat2(std::cos(radians), -std::sin(radians), std::sin(radians), std::cos(radians)) * linear;
  }
  return {.transform = {linear[0] * map.uv_scale.x, linear[1] * map.uv_scale.y, linear * map.uv_offset + offset},
          .wrap_u = wrap("WrapModeU"),
          .wrap_v = wrap("WrapModeV"),
          .channel = 1};
}

}  // namespace

FbxTextures::FbxTextures(const FbxDocument& document, Import& import) : document_(document), import_(import) {
  for (const FbxObject& object : document.objects) {
    if (object.kind != "Video") continue;
    const FbxRecord& content = object.record->child("Content");
    if (content.value().string().empty()) continue;
    embedded_.try_emplace(file_of(object), &content);
    for (const FbxConnection& texture : object.destinations) embedded_.try_emplace(file_of(*texture.object), &content);
  }
}

std::optional<TextureRequest> FbxTextures::request(const FbxMap& map, std::string_view second_uv_set) {
  const FbxObject& texture = *map.texture;
  const std::vector<const FbxObject*> images = images_in(texture);
  if (images.empty()) {
    import_.warn("the texture '{}' is procedural or names no image, and is left out", printable(texture.name));
    return std::nullopt;
  }
  if (images.size() > 1) {
    import_.warn("the texture '{}' mixes {} images, of which only the first is drawn", printable(texture.name),
                 images.size());
  }
  const FbxObject& image = *images[0];
  const std::string_view file = file_of(image);
  TextureRequest request{.slot = map.slot,
                         .texture = texture_settings(image, map, document_.from_blender),
                         .name = std::string(file),
                         .embedded = embedded_.contains(file),
                         .factor = map.factor,
                         .inverted = map.inverted};
  request.texture.second_uvs = !second_uv_set.empty() && image.properties.string("UVSet") == second_uv_set;
  if (request.embedded && sent_.insert(file).second) request.bytes = bytes_of_image(*embedded_[file]);
  return request;
}

}  // namespace cutrace
