#include "host/import/scene_file/materials.h"

#include <algorithm>
#include <cmath>

#include "host/system/spelling.h"

namespace cutrace::scene_file {
namespace {

constexpr std::uint8_t alpha_channel = 3;
constexpr Range ior_range{0.1, 10};

bool takes_one_number(Slot slot) { return slot >= Slot::opacity && slot <= Slot::clearcoat_roughness; }

/// Where glTF packs it. Any but alpha also suits a grey image.
std::uint8_t usual_channel(Slot slot) {
  if (slot == Slot::opacity || slot == Slot::specular) return alpha_channel;
  if (slot == Slot::roughness || slot == Slot::clearcoat_roughness) return 1;
  return slot == Slot::metallic ? 2 : 0;
}

glm::mat3x2 read_uv_transform(Fields& fields) {
  glm::dvec2 repeat(1);
  glm::dvec2 offset(0);
  double degrees = 0;
  fields.read("repeat", repeat);
  fields.read("rotate", degrees);
  fields.read("offset", offset, coordinates);
  const glm::dvec2 along(std::cos(glm::radians(degrees)), std::sin(glm::radians(degrees)));
  return glm::dmat3x2(along * repeat.x, glm::dvec2(-along.y, along.x) * repeat.y, offset);
}

Material material_of_type(MaterialType type) {
  Material material;
  material.type = type;
  if (type != MaterialType::diffuse) material.color = glm::dvec3(0.8);
  if (type == MaterialType::mirror || type == MaterialType::glass) material.color = glm::dvec3(1);
  if (type == MaterialType::principled) material.roughness = 0.5;
  return material;
}

}  // namespace

void MaterialReader::read_named(Json json) {
  for (const Json name : json.expect(JsonKind::object)) {
    const int index = read_definition(name.value(), nullptr);
    define(names_, name, index, "material");
    scene_.materials[index].name = name.string();
  }
}

int MaterialReader::read(Json json, Random* random) {
  if (json.is(JsonKind::string)) return look_up(names_, json, "material");
  if (!json.is(JsonKind::object)) json.fail_expected("a material's name or its definition {...}");
  return read_definition(json, random);
}

int MaterialReader::read_definition(Json json, Random* random) {
  Fields fields(json, random);
  const auto type =
      static_cast<MaterialType>(fields.type({"diffuse", "mirror", "glass", "metal", "brushed", "principled"}));
  Material material = material_of_type(type);
  read_slot(fields, "color", material.color, zero_to_one, Slot::color, material);
  if (type == MaterialType::glass) fields.read("ior", material.ior, ior_range);
  if (type == MaterialType::glass || type == MaterialType::metal) {
    fields.read("roughness", material.roughness, zero_to_one);
  }
  if (type == MaterialType::brushed) {
    fields.read("spread", material.spread, not_negative);
    read_direction(fields, "axis", material.axis);
  }
  if (type == MaterialType::principled) read_principled(fields, material);
  read_slot(fields, "emission", material.emission, not_negative, Slot::emission, material);
  fields.choose("emission_sides", material.emits_from_back, {"front", "both"});
  read_slot(fields, "opacity", material.opacity, zero_to_one, Slot::opacity, material);
  fields.read("alpha_cutoff", material.alpha_cutoff, zero_to_one);
  fields.read("one_sided", material.one_sided);
  fields.finish();
  scene_.materials.push_back(std::move(material));
  return static_cast<int>(scene_.materials.size()) - 1;
}

void MaterialReader::read_principled(Fields& fields, Material& material) {
  const auto read_share = [&](std::string_view key, auto& value, Slot slot) {
    read_slot(fields, key, value, zero_to_one, slot, material);
  };
  const auto read_normals = [&](std::string_view key, Slot slot) {
    const auto json = fields.find(key);
    if (!json) return;
    Fields map(*json);
    double strength = 1;
    material.texture(slot) = read_texture(map, slot);
    map.read("strength", strength);
    map.finish({"file"});
    material.texture(slot).strength = static_cast<float>(strength);
  };
  read_share("metallic", material.metallic, Slot::metallic);
  read_share("roughness", material.roughness, Slot::roughness);
  fields.read("ior", material.ior, ior_range);
  read_share("specular", material.specular, Slot::specular);
  read_slot(fields, "specular_color", material.specular_color, not_negative, Slot::specular_color, material);
  read_share("transmission", material.transmission, Slot::transmission);
  fields.read("thin", material.thin);
  fields.read("attenuation_color", material.attenuation_color, zero_to_one);
  fields.read("attenuation_distance", material.attenuation_distance, positive);
  read_share("clearcoat", material.clearcoat, Slot::clearcoat);
  read_share("clearcoat_roughness", material.clearcoat_roughness, Slot::clearcoat_roughness);
  read_share("anisotropy", material.anisotropy, Slot::anisotropy);
  fields.read("anisotropy_rotation", material.anisotropy_rotation);
  read_normals("normal", Slot::normal);
  read_normals("clearcoat_normal", Slot::clearcoat_normal);
  fields.read("unlit", material.unlit);
}

template <class T>
void MaterialReader::read_slot(Fields& fields, std::string_view key, Keyed<T>& value, const Range& range, Slot slot,
                               Material& material) {
  const auto json = fields.find(key);
  if (!json) return;
  const auto names_keys = [](Json member) {
    return member.string() == "ease" || member.string() == "random" || edit_distance(member.string(), "keys") <= 1;
  };
  bool texture = json->is(JsonKind::object);
  if (texture && !find_member(*json, "file")) {
    for (const Json member : *json) texture = texture && !names_keys(member);
  }
  if (!texture) {
    fields.assign(*json, range, value);
    return;
  }
  Fields map = fields.within(*json);
  material.texture(slot) = read_texture(map, slot);
  value = T(1);
  map.read("factor", value, range);
  map.finish({"file"});
  if (usual_channel(slot) == alpha_channel && !find_member(*json, "channel")) {
    masks_.emplace_back(scene_.materials.size(), slot);
  }
}

Texture MaterialReader::read_texture(Fields& fields, Slot slot) {
  Texture texture;
  if (const auto file = fields.find("file")) texture.bitmap = assets_.name_bitmap(*file);
  texture.transform = read_uv_transform(fields);
  fields.choose("wrap", texture.wrap_u, {"repeat", "clamp", "mirror"});
  texture.wrap_v = texture.wrap_u;
  fields.choose("filter", texture.nearest, {"bilinear", "nearest"});
  fields.read("second_uvs", texture.second_uvs);
  if (takes_one_number(slot)) {
    texture.channel = usual_channel(slot);
    fields.choose("channel", texture.channel, {"r", "g", "b", "a"});
  }
  return texture;
}

void MaterialReader::settle_channels() {
  std::map<int, bool> opaque;
  for (const auto& [material, slot] : masks_) {
    Texture& texture = scene_.materials[material].texture(slot);
    const auto [entry, added] = opaque.try_emplace(texture.bitmap);
    if (added) {
      const auto& pixels = scene_.bitmaps[texture.bitmap].pixels;
      entry->second = std::ranges::all_of(pixels, [](const glm::u8vec4& pixel) { return pixel.a == 255; });
    }
    if (entry->second) texture.channel = 0;
  }
}

}  // namespace cutrace::scene_file
