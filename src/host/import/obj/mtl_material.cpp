#include "host/import/obj/mtl.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "host/import/words.h"

namespace cutrace {
namespace {

/// Of two maps for one slot the later wins. Blender writes its roughness map as `map_Ns`.
constexpr auto mtl_slots = std::to_array<std::pair<const char*, Slot>>({{"map_Kd", Slot::color},
                                                                        {"map_Ke", Slot::emission},
                                                                        {"map_Ks", Slot::specular_color},
                                                                        {"map_d", Slot::opacity},
                                                                        {"map_Pm", Slot::metallic},
                                                                        {"map_Ns", Slot::roughness},
                                                                        {"map_Pr", Slot::roughness},
                                                                        {"bump", Slot::normal},
                                                                        {"norm", Slot::normal}});

/// Applies the option `-mm`.
Bitmap with_base_and_gain(Bitmap bitmap, double base, double gain) {
  for (glm::u8vec4& pixel : bitmap.pixels) {
    pixel = glm::u8vec4(glm::clamp(255 * base + gain * glm::dvec3(pixel) + 0.5, 0.0, 255.0), pixel.w);
  }
  return bitmap;
}

Texture mtl_texture(const MtlMap& map, Slot slot, int bitmap, TextureSet& textures, std::vector<Bitmap>& bitmaps) {
  const Wrap wrap = map.clamp ? Wrap::clamp : Wrap::repeat;
  Texture texture{bitmap, {map.scale.x, 0, 0, map.scale.y, map.offset.x, map.offset.y}, wrap, wrap};
  const double base = map.base_and_gain.x;
  const double gain = map.base_and_gain.y;
  if (slot == Slot::normal) {
    texture.bitmap = textures.as_normal_map(bitmap);
    texture.strength = static_cast<float>(map.bump_multiplier * gain);
    return texture;
  }
  if (const std::size_t channel = std::string_view("rgb").find(map.channel); channel != std::string_view::npos) {
    texture.channel = static_cast<std::uint8_t>(channel);
  } else {
    texture.channel = slot == Slot::opacity && map.channel != 'l' ? textures.opacity_channel(bitmap) : 1;
  }
  if (base != 0 || gain != 1) texture.bitmap = append(bitmaps, with_base_and_gain(bitmaps[bitmap], base, gain));
  return texture;
}

double largest(const glm::dvec3& color) { return std::max({color.x, color.y, color.z}); }

double mean(const glm::dvec3& color) { return (color.x + color.y + color.z) / 3; }

bool is_mapped(const Material& material, Slot slot) { return material.texture(slot).bitmap >= 0; }

double dissolve(const MtlEntry& entry) { return entry.number("d", 1 - entry.number("Tr")); }

/// As Blender reads it, Ks 0.5 is an ordinary dielectric, and Ns runs from 0 to 1,000.
void set_highlight(const MtlEntry& entry, Material& material) {
  const bool physical = entry.has("Pr") || entry.has("Pm") || entry.has("map_Pr") || entry.has("map_Pm");
  double level = entry.has("Ks")                                            ? mean(entry.color("Ks"))
                 : physical || static_cast<int>(entry.number("illum")) == 2 ? 0.5
                                                                            : 0;
  if (is_mapped(material, Slot::specular_color)) level = 1;
  material.specular = level > 0 ? 1.0 : 0.0;
  material.specular_color = glm::dvec3(level > 0 ? 2 * level : 1);
  if (entry.number("Ni") >= 1) material.ior = entry.number("Ni");

  if (entry.has("Ns")) material.roughness = 1 - std::sqrt(std::clamp(entry.number("Ns") / 1000, 0.0, 1.0));
  if (!entry.has("Ns") && level > 0) material.roughness = 0.5;
  if (entry.has("Pr")) material.roughness = entry.number("Pr");
  if (is_mapped(material, Slot::roughness)) material.roughness = 1.0;
  material.metallic = is_mapped(material, Slot::metallic) ? 1 : entry.number("Pm");
  material.clearcoat = entry.number("Pc");
  material.clearcoat_roughness = entry.number("Pcr");
  material.anisotropy = entry.number("aniso");
  material.anisotropy_rotation = 360 * entry.number("anisor");
  if (entry.has("Pr")) material.transmission = mean(entry.color("Tf"));
}

void set_opacity(const MtlEntry& entry, Material& material, Import& import) {
  material.opacity = is_mapped(material, Slot::opacity) ? 1 : dissolve(entry);
  if (!entry.has("d") && material.opacity.at(0) <= 0) {
    material.opacity = 1.0;
    import.warn("the material '{}' has Tr 1 and no d, which is taken for opaque", printable(entry.name));
  }
}

/// Applies the `illum` modes that trace rays. With them Ns shapes only a highlight, and the surface itself is polished.
void set_mirror_or_glass(const MtlEntry& entry, Material& material) {
  if (entry.has("Pr") || entry.has("Pm")) return;
  const glm::dvec3 diffuse = entry.color("Kd");
  const auto illum = static_cast<int>(entry.number("illum"));
  const bool refracts = entry.number("Ni") > 1;
  const glm::dvec3 specular = entry.color("Ks");
  const bool painted = is_mapped(material, Slot::color);
  const bool dark = !painted && largest(diffuse) <= 0.1;
  // Maya writes 4 for every material, and Blender 9 for every one with an alpha.
  const bool glass = illum == 6 || illum == 7 || (illum == 9 && refracts && dark && dissolve(entry) >= 1) ||
                     (illum == 4 && refracts && (dark || dissolve(entry) < 1));
  if (glass && !painted) {
    // Exporters disagree on whether Tf is what passes or what does not, so only its hue is used.
    const glm::dvec3 filter = entry.color("Tf");
    material.type = MaterialType::glass;
    material.color = largest(filter) > 0 ? filter / largest(filter) : glm::dvec3(1);
    material.roughness = 0.0;
    material.opacity = 1.0;
  } else if ((illum == 3 || illum == 5 || illum == 8) && largest(specular) > 0) {
    material.metallic = 1.0;
    if (painted || (illum == 3 && !dark)) return;  // As Blender writes a metal.
    material.type = MaterialType::mirror;
    material.color = diffuse + specular;
  }
}

}  // namespace

void add_mtl_textures(const MtlEntry& entry, TextureSet& textures) {
  for (const auto& [keyword, slot] : mtl_slots) {
    if (entry.has(keyword)) textures.add_file(entry.maps.at(keyword).name, entry.folder);
  }
}

Material mtl_material(const MtlEntry& entry, TextureSet& textures, Import& import) {
  Material material = matte(entry.name, entry.color("Kd", 0.8));
  for (const auto& [keyword, slot] : mtl_slots) {
    if (!entry.has(keyword)) continue;
    const MtlMap& map = entry.maps.at(keyword);
    const int bitmap = textures.bitmap(textures.add_file(map.name, entry.folder));
    if (bitmap >= 0) material.texture(slot) = mtl_texture(map, slot, bitmap, textures, import.scene.bitmaps);
  }
  if (is_mapped(material, Slot::color)) material.color = glm::dvec3(1);
  const glm::dvec3 emission = entry.color("Ke");
  material.emission = is_mapped(material, Slot::emission) && largest(emission) <= 0 ? glm::dvec3(1) : emission;
  set_highlight(entry, material);
  set_opacity(entry, material, import);
  set_mirror_or_glass(entry, material);
  return material;
}

}  // namespace cutrace
