#include "host/import/scene_file/materials.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "host/import/import.h"
#include "host/system/spelling.h"

namespace cutrace::scene_file {
namespace {

constexpr std::uint8_t alpha_channel = 3;

static_assert(material_parameters.size() < most_keys);

/// Tells a texture from keys or a random value, even where a key of the object is misspelt or missing.
bool is_texture(Json json) {
  if (!json.is(JsonKind::object)) return false;
  for (const Json key : json) {
    const std::string_view name = key.string();
    if (name == "ease" || name == "random" || edit_distance(name, "keys") <= 1)
      return find_member(json, "file") || find_member(json, "image");
  }
  return true;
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

constexpr std::string_view medium_prefix = "medium.";

void read_medium(Fields& outer, Material& material) {
  const auto is_wanted = [&](const MaterialParameter& parameter) {
    return parameter.name.starts_with(medium_prefix) && (parameter.types & type_bit(material.type)) != 0;
  };
  const auto json = std::ranges::any_of(material_parameters, is_wanted) ? outer.find("medium") : std::nullopt;
  if (!json) return;
  Fields fields = outer.within(*json);
  for (const MaterialParameter& parameter : material_parameters) {
    if (!is_wanted(parameter)) continue;
    visit_member(material, parameter.member, [&](auto& value) {
      fields.read(parameter.name.substr(medium_prefix.size()), value, parameter.range);
    });
  }
  fields.finish({"density"});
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
  const auto type = static_cast<MaterialType>(fields.type(material_type_names));
  Material material = material_of_type(type);
  for (const MaterialParameter& parameter : material_parameters) {
    if ((parameter.types & type_bit(type)) != 0 && !parameter.name.starts_with(medium_prefix))
      read_parameter(fields, parameter, material);
  }
  read_medium(fields, material);
  fields.finish();
  return add(std::move(material));
}

int MaterialReader::add(Material material) { return append(scene_.materials, std::move(material)); }

void MaterialReader::read_parameter(Fields& fields, const MaterialParameter& parameter, Material& material) {
  if (parameter.member == MaterialMember(&Material::emits_from_back)) {
    return fields.choose(parameter.name, material.emits_from_back, {"front", "both"});
  }
  const auto json = fields.find(parameter.name);
  if (!json) return;
  const bool normal_map = std::holds_alternative<std::monostate>(parameter.member);
  if (!parameter.slot || !(normal_map || is_texture(*json))) {
    return visit_member(material, parameter.member, [&](auto& value) { fields.assign(*json, parameter.range, value); });
  }
  Fields map = fields.within(*json);
  const ImageSource source(map);
  Texture& texture = material.texture(*parameter.slot) = read_texture(map, source, parameter);
  double strength = 1;
  if (normal_map) map.read("strength", strength);
  texture.strength = static_cast<float>(strength);
  visit_member(material, parameter.member, [&]<class Value>(Value& value) {
    // A texture alone gives the value, but for a thickness, which is no fraction and keeps its default as the factor.
    if constexpr (is_instance<Value, Keyed>) {
      if (parameter.slot != Slot::iridescence_thickness) value = decltype(value.at(0))(1);
    }
    map.read("factor", value, parameter.range);
  });
  source.finish(map);
  if (parameter.channel == alpha_channel && !find_member(*json, "channel")) {
    masks_.emplace_back(scene_.materials.size(), *parameter.slot);
  }
}

Texture MaterialReader::read_texture(Fields& fields, const ImageSource& source, const MaterialParameter& parameter) {
  Texture texture;
  if (source.file) texture.bitmap = assets_.name_bitmap(*source.file, depth_for(*parameter.slot));
  if (source.image) texture.bitmap = assets_.name_bitmap_array(*source.image, depth_for(*parameter.slot));
  texture.transform = read_uv_transform(fields);
  fields.choose("wrap", texture.wrap_u, {"repeat", "clamp", "mirror"});
  texture.wrap_v = texture.wrap_u;
  fields.choose("filter", texture.nearest, {"bilinear", "nearest"});
  fields.read("second_uvs", texture.second_uvs);
  if (parameter.channel) {
    texture.channel = *parameter.channel;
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
      const auto& pixels = scene_.bitmap(texture).pixels;
      entry->second = std::ranges::all_of(pixels, [](const glm::u8vec4& pixel) { return pixel.a == 255; });
    }
    if (entry->second) texture.channel = 0;
  }
}

}  // namespace cutrace::scene_file
