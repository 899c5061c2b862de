#include "host/import/gltf/parts.h"

#include <algorithm>
#include <cmath>

#include "host/import/texture_set.h"
#include "host/import/words.h"

namespace cutrace {
namespace {

Wrap wrap_of(int mode) {
  if (mode == TINYGLTF_TEXTURE_WRAP_CLAMP_TO_EDGE) return Wrap::clamp;
  return mode == TINYGLTF_TEXTURE_WRAP_MIRRORED_REPEAT ? Wrap::mirror : Wrap::repeat;
}

/// glTF's v runs down the image, and a mesh's runs up.
glm::mat3x2 uv_transform(const tinygltf::Value& move) {
  const glm::dvec4 offset = vector_or(member(move, "offset"), glm::dvec4(0));
  const glm::dvec4 scale = vector_or(member(move, "scale"), glm::dvec4(1));
  const double angle = number_or(member(move, "rotation"), 0);
  const glm::dmat3 own(glm::dvec3(std::cos(angle), -std::sin(angle), 0) * scale.x,
                       glm::dvec3(std::sin(angle), std::cos(angle), 0) * scale.y, glm::dvec3(offset.x, offset.y, 1));
  const glm::dmat3 flip(1, 0, 0, 0, -1, 0, 0, 1, 1);
  return glm::mat3x2(glm::mat3(flip * own * flip));
}

/// Gives a material whose textures hold the file's image numbers.
class GltfMaterialReader {
 public:
  GltfMaterialReader(const Gltf& gltf, const tinygltf::Material& source) : gltf_(gltf), source_(source) {
    read();
    const std::array<int, 2> held = uv_sets();
    for (const auto& [slot, set] : named_sets_) {
      material_.texture(slot).second_uvs = set == held[1];
      if (set != held[0] && set != held[1]) material_.texture(slot) = {};
    }
  }

  [[nodiscard]] const Material& material() const { return material_; }

  /// The TEXCOORD sets that the textures name, each once, starting with the base colour's.
  [[nodiscard]] std::vector<int> used_sets() const {
    std::vector<int> used;
    for (const auto& [slot, set] : named_sets_) {
      if (std::ranges::count(used, set) == 0) used.push_back(set);
    }
    return used;
  }

  /// A mesh holds two sets, so these are the first two that are used. Sets 0 and 1 keep their own places.
  [[nodiscard]] std::array<int, 2> uv_sets() const {
    const std::vector<int> used = used_sets();
    if (used.empty() || (used.size() == 1 && used[0] <= 1)) return {0, 1};
    if (used.size() == 1) return {used[0], 1};
    return used[0] == 1 || used[1] == 0 ? std::array{used[1], used[0]} : std::array{used[0], used[1]};
  }

 private:
  void read() {
    material_.name = source_.name;
    material_.type = MaterialType::principled;
    material_.backface_culling = !source_.doubleSided && !gltf_.import.options.two_sided;
    if (const tinygltf::Value& old = part("pbrSpecularGlossiness"); old.IsObject()) {
      read_specular_glossiness(old);
    } else {
      read_metallic_roughness();
    }
    material_.unlit = part("unlit").IsObject();
    if (material_.unlit) return;
    const double strength = number_or(member(part("emissive_strength"), "emissiveStrength"), 1);
    material_.emission = glm::dvec3(vector_or(source_.emissiveFactor, glm::dvec4(0))) * strength;
    if (material_.emission.at(0) != glm::dvec3(0)) set_map(Slot::emission, source_.emissiveTexture);
    set_map(Slot::normal, source_.normalTexture);
    material_.texture(Slot::normal).strength = static_cast<float>(source_.normalTexture.scale);
    read_transmission();
    read_diffuse_transmission();
    read_volume();
    read_layers();
    read_sheen();
    read_iridescence();
  }

  [[nodiscard]] const tinygltf::Value& part(const std::string& name) const {
    return extension(source_.extensions, "KHR_materials_" + name);
  }

  void set_map(Slot slot, int index, int uv_set, const tinygltf::Value& move, std::uint8_t channel) {
    if (index < 0) return;
    const tinygltf::Texture& source = gltf_.item(gltf_.model.textures, index, "texture");
    const int webp = index_or_none(member(extension(source.extensions, "EXT_texture_webp"), "source"));
    Texture& texture = material_.texture(slot);
    texture = {
        .bitmap = source.source >= 0 ? source.source : webp, .transform = uv_transform(move), .channel = channel};
    const int moved_set = index_or_none(member(move, "texCoord"));
    named_sets_.emplace_back(slot, std::max(moved_set >= 0 ? moved_set : uv_set, 0));
    if (source.sampler < 0) return;
    const tinygltf::Sampler& sampler = gltf_.item(gltf_.model.samplers, source.sampler, "sampler");
    texture.wrap_u = wrap_of(sampler.wrapS);
    texture.wrap_v = wrap_of(sampler.wrapT);
    texture.nearest = sampler.magFilter == TINYGLTF_TEXTURE_FILTER_NEAREST;
  }

  void set_map(Slot slot, const auto& info, std::uint8_t channel = 0) {
    set_map(slot, info.index, info.texCoord, extension(info.extensions, "KHR_texture_transform"), channel);
  }

  void set_map(Slot slot, const tinygltf::Value& info, std::uint8_t channel = 0) {
    set_map(slot, index_or_none(member(info, "index")), index_or_none(member(info, "texCoord")),
            member(member(info, "extensions"), "KHR_texture_transform"), channel);
    material_.texture(slot).strength = static_cast<float>(number_or(member(info, "scale"), 1));
  }

  void set_base(const glm::dvec4& factor, const auto& info) {
    material_.color = glm::dvec3(factor);
    set_map(Slot::color, info);
    const bool masked = source_.alphaMode == "MASK" && source_.alphaCutoff > 0;
    if (!masked && source_.alphaMode != "BLEND") return;
    material_.opacity = factor.w;
    material_.alpha_cutoff = masked ? source_.alphaCutoff : 0;
    set_map(Slot::opacity, info, 3);
  }

  void read_metallic_roughness() {
    const tinygltf::PbrMetallicRoughness& pbr = source_.pbrMetallicRoughness;
    set_base(vector_or(pbr.baseColorFactor, glm::dvec4(1)), pbr.baseColorTexture);
    material_.metallic = pbr.metallicFactor;
    material_.roughness = pbr.roughnessFactor;
    set_map(Slot::roughness, pbr.metallicRoughnessTexture, 1);
    set_map(Slot::metallic, pbr.metallicRoughnessTexture, 2);
    const double ior = number_or(member(part("ior"), "ior"), 1.5);
    material_.ior = ior == 0 ? 1000 : ior;  // 0 stands for infinity.
    const tinygltf::Value& specular = part("specular");
    material_.specular = number_or(member(specular, "specularFactor"), 1);
    material_.specular_color = glm::dvec3(vector_or(member(specular, "specularColorFactor"), glm::dvec4(1)));
    set_map(Slot::specular, member(specular, "specularTexture"), 3);
    set_map(Slot::specular_color, member(specular, "specularColorTexture"));
  }

  /// A dielectric whose reflectance head-on is scaled to the specular colour.
  void read_specular_glossiness(const tinygltf::Value& old) {
    constexpr double reflectance_of_glass = 0.04;
    set_base(vector_or(member(old, "diffuseFactor"), glm::dvec4(1)), member(old, "diffuseTexture"));
    material_.specular_color =
        glm::dvec3(vector_or(member(old, "specularFactor"), glm::dvec4(1))) / reflectance_of_glass;
    material_.roughness = 1 - number_or(member(old, "glossinessFactor"), 1);
    set_map(Slot::specular_color, member(old, "specularGlossinessTexture"));
    set_map(Slot::roughness, member(old, "specularGlossinessTexture"), 3);
    // A surface that reflects everything is a white metal. As a rough dielectric it would show some of its diffuse
    // colour.
    if (material_.specular_color.at(0) == glm::dvec3(1 / reflectance_of_glass) &&
        material_.texture(Slot::specular_color).bitmap < 0) {
      material_.metallic = 1.0;
      material_.color = glm::dvec3(1);
      material_.texture(Slot::color).bitmap = -1;
    }
  }

  void read_transmission() {
    material_.transmission = number_or(member(part("transmission"), "transmissionFactor"), 0);
    if (material_.transmission.at(0) <= 0) return;
    set_map(Slot::transmission, member(part("transmission"), "transmissionTexture"));
  }

  void read_diffuse_transmission() {
    const tinygltf::Value& leaf = part("diffuse_transmission");
    material_.diffuse_transmission = number_or(member(leaf, "diffuseTransmissionFactor"), 0);
    if (material_.diffuse_transmission.at(0) <= 0) return;
    material_.diffuse_transmission_color =
        glm::dvec3(vector_or(member(leaf, "diffuseTransmissionColorFactor"), glm::dvec4(1)));
    set_map(Slot::diffuse_transmission, member(leaf, "diffuseTransmissionTexture"), 3);
    set_map(Slot::diffuse_transmission_color, member(leaf, "diffuseTransmissionColorTexture"));
  }

  void read_volume() {
    if (material_.transmission.at(0) <= 0 && material_.diffuse_transmission.at(0) <= 0) return;
    const tinygltf::Value& volume = part("volume");
    material_.thin = number_or(member(volume, "thicknessFactor"), 0) <= 0;
    if (!material_.thin) material_.dispersion = number_or(member(part("dispersion"), "dispersion"), 0);
    const double distance = number_or(member(volume, "attenuationDistance"), 0);
    if (material_.thin || distance <= 0) return;
    material_.attenuation_distance = distance;
    material_.attenuation_color = glm::dvec3(vector_or(member(volume, "attenuationColor"), glm::dvec4(1)));
  }

  void read_layers() {
    const tinygltf::Value& coat = part("clearcoat");
    material_.clearcoat = number_or(member(coat, "clearcoatFactor"), 0);
    material_.clearcoat_roughness = number_or(member(coat, "clearcoatRoughnessFactor"), 0);
    set_map(Slot::clearcoat, member(coat, "clearcoatTexture"));
    set_map(Slot::clearcoat_roughness, member(coat, "clearcoatRoughnessTexture"), 1);
    set_map(Slot::clearcoat_normal, member(coat, "clearcoatNormalTexture"));
    const tinygltf::Value& grain = part("anisotropy");
    material_.anisotropy = number_or(member(grain, "anisotropyStrength"), 0);
    material_.anisotropy_rotation = glm::degrees(number_or(member(grain, "anisotropyRotation"), 0));
    set_map(Slot::anisotropy, member(grain, "anisotropyTexture"));
  }

  void read_sheen() {
    const tinygltf::Value& sheen = part("sheen");
    material_.sheen_color = glm::dvec3(vector_or(member(sheen, "sheenColorFactor"), glm::dvec4(0)));
    if (material_.sheen_color.at(0) == glm::dvec3(0)) return;
    material_.sheen_roughness = number_or(member(sheen, "sheenRoughnessFactor"), 0);
    set_map(Slot::sheen_color, member(sheen, "sheenColorTexture"));
    set_map(Slot::sheen_roughness, member(sheen, "sheenRoughnessTexture"), 3);
  }

  void read_iridescence() {
    const tinygltf::Value& film = part("iridescence");
    material_.iridescence = number_or(member(film, "iridescenceFactor"), 0);
    if (material_.iridescence.at(0) <= 0) return;
    material_.iridescence_ior = number_or(member(film, "iridescenceIor"), 1.3);
    material_.iridescence_thickness = number_or(member(film, "iridescenceThicknessMaximum"), 400);
    material_.iridescence_thickness_min = number_or(member(film, "iridescenceThicknessMinimum"), 100);
    set_map(Slot::iridescence, member(film, "iridescenceTexture"));
    set_map(Slot::iridescence_thickness, member(film, "iridescenceThicknessTexture"), 1);
  }

  const Gltf& gltf_;
  const tinygltf::Material& source_;
  Material material_;
  std::vector<std::pair<Slot, int>> named_sets_;
};

/// Warns of the textures that cannot read the TEXCOORD set that they name.
void check_uv_sets(const Gltf& gltf, const std::map<int, std::vector<int>>& sets_by_material) {
  for (const tinygltf::Mesh& mesh : gltf.model.meshes) {
    for (const tinygltf::Primitive& primitive : mesh.primitives) {
      const auto sets = sets_by_material.find(primitive.material);
      if (sets == sets_by_material.end()) continue;
      const std::string name = printable(gltf.model.materials[primitive.material].name);
      for (std::size_t i = 0; i < sets->second.size(); ++i) {
        const std::string attribute = fmt::format("TEXCOORD_{}", sets->second[i]);
        if (i >= 2) {
          gltf.import.warn(
              "the material '{}' has more than two sets of texture coordinates, so its textures on {} are left out",
              name, attribute);
        } else if (sets->second[i] > 0 && !primitive.attributes.contains(attribute)) {
          gltf.import.warn("the material '{}' reads {}, which a mesh lacks, so it gets another set", name, attribute);
        }
      }
    }
  }
}

/// The alpha of a specular-glossiness texture, times the factor, is one minus the roughness.
void roughness_from_glossiness(Material& material, std::map<std::pair<int, int>, int>& made, TextureSet& textures) {
  Texture& texture = material.texture(Slot::roughness);
  if (texture.bitmap < 0 || texture.channel != 3) return;
  const int factor = static_cast<int>(std::lround(255 * std::clamp(1 - material.roughness.at(0), 0.0, 1.0)));
  const auto [entry, is_new] = made.try_emplace({texture.bitmap, factor});
  if (is_new) {
    entry->second = textures.derive(texture.bitmap, fmt::format("roughness {}", factor), [&](Bitmap copy) {
      for (glm::u8vec4& pixel : copy.pixels) pixel.w = 255 - (pixel.w * factor + 127) / 255;
      return copy;
    });
  }
  texture.bitmap = entry->second;
  material.roughness = 1.0;
}

}  // namespace

std::array<int, 2> gltf_uv_sets(const Gltf& gltf, int material) {
  return GltfMaterialReader(gltf, gltf.item(gltf.model.materials, material, "material")).uv_sets();
}

void read_gltf_materials(const Gltf& gltf) {
  Scene& scene = gltf.import.scene;
  const std::filesystem::path folder = gltf.import.file.parent_path();
  std::vector<bool> used(gltf.model.materials.size() + 2);
  for (const Mesh& mesh : scene.meshes) {
    for (const std::int32_t material : mesh.materials) used[material] = true;
  }
  TextureSet textures(gltf.import);
  std::map<int, std::vector<int>> sets_by_material;
  for (const tinygltf::Material& source : gltf.model.materials) {
    const int index = append(scene.materials, {});
    if (!used[index]) continue;
    const GltfMaterialReader reader(gltf, source);
    scene.materials.back() = reader.material();
    sets_by_material[index] = reader.used_sets();
    for (int number = 0; number < slot_count; ++number) {
      const auto slot = static_cast<Slot>(number);
      Texture& texture = scene.materials.back().texture(slot);
      if (texture.bitmap < 0) continue;
      const Gltf::ImageSource& image = gltf.item(gltf.images, texture.bitmap, "image");
      texture.bitmap = image.embedded ? textures.add_embedded(image.name, image.bytes, slot)
                                      : textures.add_file(image.name, folder, slot);
    }
  }
  check_uv_sets(gltf, sets_by_material);
  textures.decode();
  std::map<std::pair<int, int>, int> roughness_maps;
  for (Material& material : scene.materials) {
    for (Texture& texture : material.textures) texture.bitmap = textures.bitmap(texture.bitmap);
    // Many files blend by a texture that is opaque throughout, which would cost every ray a look-up.
    Texture& opacity = material.texture(Slot::opacity);
    if (opacity.bitmap >= 0 && textures.opacity_channel(opacity.bitmap) != 3) opacity = {};
    roughness_from_glossiness(material, roughness_maps, textures);
  }
  scene.materials.push_back(default_material(false));
  scene.materials.push_back(default_material(true));
}

}  // namespace cutrace
