#include <algorithm>

#include "host/assimp/fbx/shaders.h"
#include "host/import/words.h"

namespace cutrace {
namespace {

/// The names that the shaders have for one input, as `input_name` spells them.
using Names = std::initializer_list<std::string>;

/// Spells `Maya|baseColor` and `3dsMax|Parameters|base_color` alike, as `basecolor`.
std::string input_name(std::string_view property) {
  std::string name = lower_case(property.substr(property.rfind('|') + 1));
  std::erase(name, '_');
  return name;
}

/// The values and the textures that a program added to a material.
class ShaderInputs {
 public:
  explicit ShaderInputs(const FbxObject& source) : properties_(source.properties) {
    const auto is_added = [](std::string_view name) {
      return name.starts_with("Maya|") || name.starts_with("3dsMax|");
    };
    for (const auto& [name, record] : properties_.own()) {
      if (is_added(name)) values_.try_emplace(input_name(name), name);
    }
    for (const auto& [object, name] : source.sources) {
      if (is_added(name) && object->kind.ends_with("Texture")) textures_.try_emplace(input_name(name), object);
    }
  }

  [[nodiscard]] bool has(const std::string& name) const { return values_.contains(name); }

  [[nodiscard]] glm::dvec3 color(Names names, float fallback) const {
    const auto* name = std::ranges::find_if(names, [&](const std::string& each) { return has(each); });
    return name != names.end() ? properties_.color(values_.at(*name), fallback) : glm::vec3(fallback);
  }

  /// Of a colour, it is the mean.
  [[nodiscard]] double number(Names names, float fallback) const {
    return glm::dot(color(names, fallback), glm::dvec3(1)) / 3;
  }

  [[nodiscard]] bool is_on(const std::string& name) const { return number({name}, 1) != 0; }

  /// Maya connects a texture to the input itself, and 3ds Max and Stingray to a map that has a switch.
  [[nodiscard]] const FbxObject* texture(Names names) const {
    for (const std::string& name : names) {
      for (const std::string& key : {name, name + "map", "tex" + name + "map"}) {
        if (textures_.contains(key) && is_on(name + "mapon") && is_on("use" + name + "map")) return textures_.at(key);
      }
    }
    return nullptr;
  }

 private:
  const FbxProperties& properties_;
  std::map<std::string, std::string_view> values_;
  std::map<std::string, const FbxObject*> textures_;
};

class PhysicalReader {
 public:
  explicit PhysicalReader(const ShaderInputs& inputs) : in_(inputs) {}

  FbxShader read(std::string_view name) {
    material_ = {.name = std::string(name), .type = MaterialType::principled};
    read_base();
    read_reflection();
    if (in_.is_on("enabletransmission")) read_transmission();
    if (in_.is_on("enableclearcoat")) read_coat();
    if (in_.is_on("enablesheen")) read_sheen();
    read_thin_film();
    read_emission();
    read_opacity();
    add_map(Slot::normal, {"normalcamera"}, strength({"normalcamerafactor"}));
    add_map(Slot::normal, {"bump", "norm"}, strength({"bumpmapamt"}));
    add_map(Slot::normal, {"normal", "geometrynormal"}, strength({"normal"}));
    if (in_.has("uvscale")) read_stingray_tiling();
    return {std::move(material_), std::move(maps_)};
  }

 private:
  void add_map(Slot slot, Names names, double factor = 1, bool inverted = false) {
    if (const FbxObject* texture = in_.texture(names)) maps_.push_back({slot, texture, factor, inverted});
  }

  /// Returns an input's number, and adds its texture.
  double mapped(Slot slot, Names names, float fallback, bool inverted = false) {
    add_map(slot, names, 1, inverted);
    const double value = in_.number(names, fallback);
    return inverted ? 1 - value : value;
  }

  /// Maya writes 0 unless the normal map is connected through a bump node.
  [[nodiscard]] double strength(Names names) const { return in_.number(names, 1) != 0 ? in_.number(names, 1) : 1; }

  void read_base() {
    const double weight = in_.number({"base", "baseweight"}, 1);
    // Light that scatters beneath the surface is drawn as diffuse.
    const double beneath = in_.number({"subsurface", "subsurfaceweight", "scattering"}, 0);
    material_.color =
        glm::mix(weight * in_.color({"basecolor"}, 1), in_.color({"subsurfacecolor", "ssscolor"}, 1), beneath);
    if (beneath > 0) add_map(Slot::color, {"subsurfacecolor", "ssscolor"});
    add_map(Slot::color, {"basecolor", "color"}, weight);
    material_.metallic = mapped(Slot::metallic, {"metalness", "basemetalness", "metallic"}, 0);
    material_.unlit = in_.number({"unlit"}, 0) != 0;
  }

  void read_reflection() {
    // The PBR materials of 3ds Max write 1 for glossiness and 2 for roughness, whatever their input is called.
    const bool glossiness = in_.number({"useglossiness", "roughnessinv"}, 0) == 1;
    material_.roughness = mapped(Slot::roughness, {"specularroughness", "roughness", "glossiness"}, 0.5F, glossiness);
    if (in_.is_on("enableindexofrefraction")) {
      material_.ior = in_.number({"specularior", "transior", "indexofrefraction"}, 1.5F);
    }
    if (in_.has("useglossiness") && in_.has("specular")) {
      // This colour is the reflectance face on, which is otherwise 4%.
      material_.specular_color = in_.color({"specular"}, 0) / 0.04;
      add_map(Slot::specular_color, {"specular"}, 1 / 0.04);
    } else if (in_.is_on("enablespecular")) {
      material_.specular = mapped(Slot::specular, {"specular", "specularweight", "reflectivity"}, 1);
      material_.specular_color = in_.color({"specularcolor", "reflcolor"}, 1);
      add_map(Slot::specular_color, {"specularcolor", "reflcolor"});
    }
  }

  void read_transmission() {
    const double transmission = mapped(Slot::transmission, {"transmission", "transmissionweight", "transparency"}, 0);
    material_.transmission = transmission;
    material_.thin = in_.number({"thinwalled", "geometrythinwalled"}, 0) != 0 || !in_.is_on("enablevolume");
    // A principled material has one colour for what it scatters and what it lets through.
    if (in_.has("transmissioncolor") || in_.has("transcolor")) {
      const glm::dvec3 tint = in_.color({"transmissioncolor", "transcolor"}, 1);
      material_.color = glm::mix(material_.color.at(0), tint, transmission * (1 - material_.metallic.at(0)));
    }
  }

  void read_coat() {
    material_.clearcoat = mapped(Slot::clearcoat, {"coat", "coatweight", "coating", "clearcoat"}, 0);
    material_.clearcoat_roughness =
        mapped(Slot::clearcoat_roughness, {"coatroughness", "coatrough", "clearcoatroughness"}, 0,
               in_.number({"coatroughnessinv"}, 0) != 0);
    add_map(Slot::clearcoat_normal, {"coatnormal", "coatbump", "clearcoatnormal", "geometrycoatnormal"});
  }

  /// The glTF material has no weight.
  void read_sheen() {
    const double weight = in_.number({"sheen", "fuzzweight"}, in_.has("enablesheen") ? 1 : 0);
    if (weight == 0) return;
    material_.sheen_color = weight * in_.color({"sheencolor", "fuzzcolor"}, 1);
    add_map(Slot::sheen_color, {"sheencolor", "fuzzcolor"}, weight);
    material_.sheen_roughness = mapped(Slot::sheen_roughness, {"sheenroughness", "sheenrough", "fuzzroughness"}, 0.3F);
  }

  /// OpenPBR gives the thickness in micrometres, and the others in nanometres.
  void read_thin_film() {
    const double thickness = in_.number({"thinfilmthickness"}, 0) * (in_.has("thinfilmweight") ? 1000 : 1);
    const double weight = in_.number({"thinfilmweight", "thinfilm"}, 1);
    if (thickness * weight == 0) return;
    material_.iridescence = weight;
    material_.iridescence_thickness = thickness;
    material_.iridescence_ior = in_.number({"thinfilmior"}, 1.5F);
  }

  void read_emission() {
    constexpr float nits_of_white = 1000;
    const double weight = in_.number({"emission", "emissionweight", "emissiveintensity"}, 1) *
                          in_.number({"emitluminance", "emissionluminance"}, nits_of_white) / nits_of_white;
    material_.emission = weight * in_.color({"emissioncolor", "emitcolor", "emissive"}, 0);
    if (weight == 0) return;
    add_map(Slot::emission, {"emission"}, weight);
    add_map(Slot::emission, {"emissioncolor", "emitcolor", "emissive"}, weight);
  }

  void read_opacity() {
    const double mode =
        in_.number({"alphamode"}, 0);  // The glTF material has 1 for opaque, 2 for a mask and 3 to blend.
    if (mode == 1) return;
    if (mode == 2) material_.alpha_cutoff = in_.number({"alphacutoff"}, 0.5F);
    material_.opacity = mapped(Slot::opacity, {"opacity", "geometryopacity", "cutout", "alpha"}, 1);
    // Stingray takes opacity from the alpha of the colour's texture.
    if (in_.number({"useopacitymap"}, 0) != 0) add_map(Slot::opacity, {"color"});
  }

  void read_stingray_tiling() {
    for (FbxMap& map : maps_) {
      map.uv_scale = in_.color({"uvscale"}, 1);
      map.uv_offset = in_.color({"uvoffset"}, 0);
    }
  }

  const ShaderInputs& in_;
  Material material_;
  std::vector<FbxMap> maps_;
};

}  // namespace

std::optional<FbxShader> read_physical_shader(const FbxObject& source) {
  const ShaderInputs inputs(source);
  if (!inputs.has("basecolor") && inputs.texture({"basecolor", "color"}) == nullptr) return std::nullopt;
  return PhysicalReader(inputs).read(source.name);
}

}  // namespace cutrace
