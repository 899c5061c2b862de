#include "host/import/obj/mtl.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <glm/gtc/packing.hpp>
#include <glm/gtc/type_ptr.hpp>

#include "host/import/words.h"

namespace cutrace {
namespace {

struct MtlMap {
  Slot slot;
  const std::string& name;
  const tinyobj::texture_option_t& options;
};

/// Of two maps for one slot the later wins. Blender writes its roughness map as `map_Ns`.
std::array<MtlMap, 9> maps_of(const tinyobj::material_t& mtl) {
  return {{{Slot::color, mtl.diffuse_texname, mtl.diffuse_texopt},
           {Slot::emission, mtl.emissive_texname, mtl.emissive_texopt},
           {Slot::specular_color, mtl.specular_texname, mtl.specular_texopt},
           {Slot::opacity, mtl.alpha_texname, mtl.alpha_texopt},
           {Slot::metallic, mtl.metallic_texname, mtl.metallic_texopt},
           {Slot::roughness, mtl.specular_highlight_texname, mtl.specular_highlight_texopt},
           {Slot::roughness, mtl.roughness_texname, mtl.roughness_texopt},
           {Slot::normal, mtl.bump_texname, mtl.bump_texopt},
           {Slot::normal, mtl.normal_texname, mtl.normal_texopt}}};
}

/// Applies the option `-mm`.
Bitmap with_base_and_gain(Bitmap bitmap, double base, double gain) {
  for (glm::u8vec4& pixel : bitmap.pixels) {
    pixel = glm::u8vec4(glm::clamp(255 * base + gain * glm::dvec3(pixel) + 0.5, 0.0, 255.0), pixel.w);
  }
  if (bitmap.format != TexelFormat::half) return bitmap;
  for (glm::u16vec4& pixel : bitmap.wide_pixels) {
    const glm::dvec3 changed = base + gain * glm::dvec3(glm::unpackHalf(pixel));
    pixel = {glm::packHalf(glm::vec3(glm::clamp(changed, 0.0, double{largest_half}))), pixel.w};
  }
  return bitmap;
}

Texture mtl_texture(const MtlMap& map, int bitmap, TextureSet& textures) {
  const tinyobj::texture_option_t& options = map.options;
  const Wrap wrap = options.clamp ? Wrap::clamp : Wrap::repeat;
  Texture texture{
      .bitmap = bitmap,
      .transform = {options.scale[0], 0, 0, options.scale[1], options.origin_offset[0], options.origin_offset[1]},
      .wrap_u = wrap,
      .wrap_v = wrap};
  if (map.slot == Slot::normal) {
    texture.bitmap = textures.as_normal_map(bitmap);
    texture.strength = static_cast<float>(options.bump_multiplier * options.contrast);
    return texture;
  }
  if (const std::size_t channel = std::string_view("rgb").find(options.imfchan); channel != std::string_view::npos) {
    texture.channel = static_cast<std::uint8_t>(channel);
  } else {
    texture.channel = map.slot == Slot::opacity && options.imfchan != 'l' ? textures.opacity_channel(bitmap) : 1;
  }
  if (options.brightness != 0 || options.contrast != 1) {
    texture.bitmap = textures.derive(
        bitmap, fmt::format("-mm {} {}", options.brightness, options.contrast),
        [&](const Bitmap& source) { return with_base_and_gain(source, options.brightness, options.contrast); });
  }
  return texture;
}

double largest(const glm::dvec3& color) { return std::max({color.x, color.y, color.z}); }

double mean(const glm::dvec3& color) { return (color.x + color.y + color.z) / 3; }

bool is_mapped(const Material& material, Slot slot) { return material.texture(slot).bitmap >= 0; }

/// As Blender reads it, Ks 0.5 is an ordinary dielectric, and Ns runs from 0 to 1,000.
void set_highlight(const MtlEntry& entry, Material& material) {
  const tinyobj::material_t& mtl = entry.values;
  const bool physical = entry.has("Pr") || entry.has("Pm") || entry.has("map_Pr") || entry.has("map_Pm");
  double level = entry.has("Ks") ? mean(glm::make_vec3(mtl.specular)) : physical || mtl.illum == 2 ? 0.5 : 0;
  if (is_mapped(material, Slot::specular_color)) level = 1;
  material.specular = level > 0 ? 1.0 : 0.0;
  material.specular_color = glm::dvec3(level > 0 ? 2 * level : 1);
  if (mtl.ior >= 1 && entry.has("Ni")) material.ior = mtl.ior;

  if (entry.has("Ns")) material.roughness = 1 - std::sqrt(std::clamp(mtl.shininess / 1000, 0.0, 1.0));
  if (!entry.has("Ns") && level > 0) material.roughness = 0.5;
  if (entry.has("Pr")) material.roughness = mtl.roughness;
  if (is_mapped(material, Slot::roughness)) material.roughness = 1.0;
  material.metallic = is_mapped(material, Slot::metallic) ? 1 : mtl.metallic;
  material.clearcoat = mtl.clearcoat_thickness;
  material.clearcoat_roughness = mtl.clearcoat_roughness;
  material.anisotropy = mtl.anisotropy;
  material.anisotropy_rotation = 360 * mtl.anisotropy_rotation;
  if (entry.has("Pr")) material.transmission = mean(glm::make_vec3(mtl.transmittance));
}

/// Blender names the colour's image as `map_d` too, and means its alpha, even if it has none.
bool has_opaque_color_as_mask(const MtlEntry& entry, TextureSet& textures) {
  const tinyobj::material_t& mtl = entry.values;
  if (mtl.diffuse_texname.empty() || mtl.alpha_texname.empty() || mtl.alpha_texopt.imfchan != 'm') return false;
  const auto bitmap = [&](const std::string& name) { return textures.bitmap(textures.add_file(name, entry.folder)); };
  return textures.is_opaque_copy(bitmap(mtl.alpha_texname), bitmap(mtl.diffuse_texname));
}

void set_opacity(const MtlEntry& entry, Material& material, TextureSet& textures, Import& import) {
  material.opacity = is_mapped(material, Slot::opacity) ? 1 : entry.values.dissolve;
  if (has_opaque_color_as_mask(entry, textures)) material.texture(Slot::opacity) = {};
  if (!entry.has("d") && material.opacity.at(0) <= 0) {
    material.opacity = 1.0;
    import.warn("the material '{}' has Tr 1 and no d, which is taken for opaque", printable(entry.name));
  }
}

/// Applies the `illum` modes that trace rays. With them Ns shapes only a highlight, and the surface itself is polished.
void set_mirror_or_glass(const MtlEntry& entry, Material& material) {
  const tinyobj::material_t& mtl = entry.values;
  if (entry.has("Pr") || entry.has("Pm")) return;
  const glm::dvec3 diffuse = entry.has("Kd") ? glm::make_vec3(mtl.diffuse) : glm::dvec3(0);
  const glm::dvec3 specular = glm::make_vec3(mtl.specular);
  const bool painted = is_mapped(material, Slot::color);
  const bool dark = !painted && largest(diffuse) <= 0.1;
  // Maya writes 4 for every material, and Blender 9 for every one with an alpha.
  const bool glass = mtl.illum == 6 || mtl.illum == 7 || (mtl.illum == 9 && mtl.ior > 1 && dark && mtl.dissolve >= 1) ||
                     (mtl.illum == 4 && mtl.ior > 1 && (dark || mtl.dissolve < 1));
  if (glass && !painted) {
    // Exporters disagree on whether Tf is what passes or what does not, so only its hue is used.
    const glm::dvec3 filter = glm::make_vec3(mtl.transmittance);
    material.type = MaterialType::glass;
    material.color = largest(filter) > 0 ? filter / largest(filter) : glm::dvec3(1);
    material.roughness = 0.0;
    material.opacity = 1.0;
  } else if ((mtl.illum == 3 || mtl.illum == 5 || mtl.illum == 8) && largest(specular) > 0) {
    material.metallic = 1.0;
    if (painted || (mtl.illum == 3 && !dark)) return;  // As Blender writes a metal.
    material.type = MaterialType::mirror;
    material.color = diffuse + specular;
  }
}

}  // namespace

void add_mtl_textures(const MtlEntry& entry, TextureSet& textures) {
  for (const MtlMap& map : maps_of(entry.values)) {
    if (!map.name.empty()) textures.add_file(map.name, entry.folder, map.slot);
  }
}

Material mtl_material(const MtlEntry& entry, TextureSet& textures, Import& import) {
  const tinyobj::material_t& mtl = entry.values;
  Material material = matte(entry.name, entry.has("Kd") ? glm::make_vec3(mtl.diffuse) : glm::dvec3(0.8));
  for (const MtlMap& map : maps_of(mtl)) {
    const int bitmap = map.name.empty() ? -1 : textures.bitmap(textures.add_file(map.name, entry.folder));
    if (bitmap >= 0) material.texture(map.slot) = mtl_texture(map, bitmap, textures);
  }
  if (is_mapped(material, Slot::color)) material.color = glm::dvec3(1);
  const glm::dvec3 emission = glm::make_vec3(mtl.emission);
  material.emission = is_mapped(material, Slot::emission) && largest(emission) <= 0 ? glm::dvec3(1) : emission;
  set_highlight(entry, material);
  set_opacity(entry, material, textures, import);
  set_mirror_or_glass(entry, material);
  return material;
}

}  // namespace cutrace
