#pragma once

#include <array>
#include <cstdint>
#include <glm/glm.hpp>
#include <string>

#include "cutrace/keyed.h"
#include "cutrace/records/texture_options.h"

namespace cutrace {

struct Texture {
  std::int32_t bitmap = -1;  ///< An index into Scene::bitmaps; -1 for no texture.
  glm::mat3x2 transform{1};  ///< Applied to (u, v, 1).
  Wrap wrap_u = Wrap::repeat;
  Wrap wrap_v = Wrap::repeat;
  bool nearest = false;      ///< No bilinear filter.
  bool second_uvs = false;   ///< Reads Mesh::second_uvs.
  std::uint8_t channel = 0;  ///< What a slot of one number reads: 0 to 3 are red, green, blue and alpha.
  float strength = 1;        ///< Scales a normal map's x and y.
};

enum class MaterialType : std::uint8_t { diffuse, mirror, glass, metal, brushed, principled, clear };

struct Material {
  std::string name;
  MaterialType type = MaterialType::diffuse;
  Color color = glm::dvec3(0.5);  ///< For glass it tints each refraction.
  Number roughness = 0.0;         ///< Glass, metal and principled have it. Its square is GGX's alpha.
  Number ior = 1.5;               ///< The index of refraction of glass and principled.

  Color emission = glm::dvec3(0);
  bool emits_from_back = true;

  Number opacity = 1.0;           ///< The probability that a ray meets the surface at all.
  double alpha_cutoff = 0;        ///< If positive, an opacity below it counts as 0 and any other as 1.
  bool one_sided = false;         ///< Rays pass through the back, so that two faces can coincide.
  bool backface_culling = false;  ///< The camera sees through the back, but light meets it.
  bool camera_only = false;       ///< Only the camera sees it, so it casts no shadow and lights nothing.

  // The brushed type has these.
  Keyed<glm::dvec2> spread = glm::dvec2(0.5);  ///< The blur along the strokes, and across them.
  Vector axis = glm::dvec3(0, 1, 0);           ///< The strokes circle this axis of the object's own space.

  // The principled type has these, with the meanings of glTF.
  Number metallic = 0.0;
  Number specular = 1.0;
  Color specular_color = glm::dvec3(1);
  Number transmission = 0.0;
  bool thin = false;                        ///< Transmitted light is not bent.
  Color attenuation_color = glm::dvec3(1);  ///< What is left of white after `attenuation_distance` inside.
  Number attenuation_distance = 1.0;        ///< In the world's units.
  Number clearcoat = 0.0;
  Number clearcoat_roughness = 0.0;
  Number anisotropy = 0.0;
  Number anisotropy_rotation = 0.0;  ///< Degrees from the tangent.
  bool unlit = false;                ///< It shows its colour as it is, reflects nothing and is not sampled as a light.
  Color sheen_color = glm::dvec3(0);
  Number sheen_roughness = 0.0;
  Number iridescence = 0.0;
  Number iridescence_ior = 1.3;
  Number iridescence_thickness = 400.0;      ///< In nanometres.
  Number iridescence_thickness_min = 100.0;  ///< The thickness where its texture is 0.
  Number dispersion = 0.0;                   ///< 20 over the Abbe number.
  Number diffuse_transmission = 0.0;
  Color diffuse_transmission_color = glm::dvec3(1);

  // Glass, principled and clear have a medium, which fills the closed shape evenly.
  Color medium_density = glm::dvec3(0);  ///< The extinction for each unit of length in the world.
  Color medium_albedo = glm::dvec3(1);   ///< The part of the extinction that is scattering.
  Number medium_anisotropy = 0.0;        ///< Henyey and Greenstein's g. A positive one scatters forward.

  /// Colour, emission and opacity serve every type; the other slots only `principled`.
  std::array<Texture, slot_count> textures;

  [[nodiscard]] Texture& texture(Slot slot) { return textures[static_cast<std::size_t>(slot)]; }
  [[nodiscard]] const Texture& texture(Slot slot) const { return textures[static_cast<std::size_t>(slot)]; }
};

}  // namespace cutrace
