// Materials and textures as a device reads them.
#pragma once

#include <array>
#include <cstdint>
#include <glm/glm.hpp>

#include "cutrace/records/span.h"
#include "cutrace/records/texture_options.h"

namespace cutrace::device {

/// The BSDF that a material has, with special cases told apart. An absorber scatters nothing, and `extended` is
/// `principled` with the lobes that few materials have. `medium` is no material's own: it is the phase function within.
enum class BsdfType : std::uint32_t {
  diffuse,
  metal,
  brushed,
  rough_glass,
  principled,
  extended,
  medium,
  mirror,
  glass,
  absorber
};
inline constexpr std::uint32_t bsdf_type_count = 10;
/// Types from this one on scatter into sharp directions at most, which no light sample can have.
inline constexpr BsdfType first_specular = BsdfType::mirror;

/// The bits of Material::traits. The lowest four hold its BsdfType.
namespace trait {
inline constexpr std::uint32_t bsdf_type_mask = 15;
inline constexpr std::uint32_t emits = 1 << 4;
inline constexpr std::uint32_t emits_from_back = 1 << 5;
inline constexpr std::uint32_t textured = 1 << 6;  ///< The colour has a texture.
inline constexpr std::uint32_t cut_out = 1 << 7;   ///< Some rays pass through.
inline constexpr std::uint32_t one_sided = 1 << 8;
inline constexpr std::uint32_t vertex_colors = 1 << 9;
inline constexpr std::uint32_t unlit = 1 << 10;
inline constexpr std::uint32_t thin = 1 << 11;
inline constexpr std::uint32_t soft_shadow_edge = 1 << 12;
inline constexpr std::uint32_t schlick = 1 << 13;  ///< A mirror that whitens at grazing angles, as polished metal does.
inline constexpr std::uint32_t refracts = 1 << 14;
inline constexpr std::uint32_t backface_culling = 1 << 15;
inline constexpr std::uint32_t camera_only = 1 << 16;
inline constexpr std::uint32_t translucent = 1 << 17;  ///< It has diffuse transmission.
inline constexpr std::uint32_t hidden = 1 << 18;       ///< The camera does not see it.
inline constexpr std::uint32_t shadowless = 1 << 19;   ///< It is `camera_only`, but its emission gives light.
/// It has anisotropy, or a texture that only the principled BSDFs read.
inline constexpr std::uint32_t mapped = 1 << 20;
inline constexpr std::uint32_t clear = 1 << 21;         ///< It has no surface.
inline constexpr std::uint32_t pane = 1 << 22;          ///< Light passes straight through it, as through a window.
inline constexpr std::uint32_t boundary = 1 << 23;      ///< A path that crosses it may enter or leave a volume.
inline constexpr std::uint32_t passable = 1 << 24;      ///< A shadow ray may pass through it.
inline constexpr std::uint32_t caster = 1 << 25;        ///< It is smooth, and so casts caustics.
inline constexpr std::uint32_t catcher = 1 << 26;       ///< In a transparent picture, only the shadows on it show.
inline constexpr std::uint32_t smooth_glass = 1 << 27;  ///< Somewhere, it may let light through without blurring it.
/// Only the alpha test of a BVH's traversal honours these.
inline constexpr std::uint32_t alpha_tested = cut_out | one_sided | camera_only | hidden;
}  // namespace trait

struct Texture {
  glm::mat3x2 transform;
  std::uint32_t texels;  ///< The offset in the scene buffer, in units of 64 bytes, of RGBA with the top row first.
  std::int32_t width;
  std::int32_t height;
  float strength;
  Wrap wrap_u;
  Wrap wrap_v;
  bool nearest;
  bool second_uvs;
  std::uint8_t channel;
  TexelFormat format;  ///< Only a normal map or an emission has another than `unorm8`.
  std::uint16_t padding;
};

/// A spot light's falloff in direction d is the square of dot(xyz, d) + w, clamped to [0, 1].
using Cone = glm::vec4;

struct alignas(16) Material {
  glm::vec3 color;
  std::uint32_t traits;
  glm::vec3 emission;
  float opacity;
  Cone cone;
  float roughness;
  float ior;
  glm::vec2 spread;
  glm::vec3 axis;  ///< The axis, in world space, that brush strokes run around.
  float alpha_cutoff;
  glm::vec3 pivot;  ///< A point on that axis.
  float metallic;
  glm::vec3 specular_color;
  float specular;
  glm::vec2 anisotropy_direction;
  float anisotropy;
  float clearcoat;
  float clearcoat_roughness;
  float transmission;
  float medium_anisotropy;
  std::uint32_t textured_slots;  ///< Has a bit for each Slot that has a texture.
  std::uint32_t first_texture;   ///< The textures of those slots follow one another from here.
  std::uint32_t extended;        ///< An index into SceneView::extended_values, whose first entry adds nothing.
};

/// The parameters that only the extended BSDF has.
struct alignas(16) ExtendedValues {
  glm::vec3 sheen_color{0};
  float sheen_roughness = 0;
  glm::vec3 diffuse_transmission_color{1};
  float diffuse_transmission = 0;
  float iridescence = 0;
  float iridescence_ior = 1.3F;
  float iridescence_thickness = 0;
  float iridescence_thickness_min = 0;
  float dispersion = 0;
};

inline constexpr int albedo_table_side = 32;

/// What a lobe scatters toward a viewer. Rows go by roughness, and columns by sqrt(cos(wo)).
template <class T>
using AlbedoTable = std::array<T, std::size_t{albedo_table_side} * albedo_table_side>;

/// Small tables that never change.
struct Tables {
  std::array<float, 256> from_srgb;
  AlbedoTable<glm::vec2> ggx_albedo;  ///< Under Schlick's Fresnel term GGX reflects x f0 + y f90.
};

inline constexpr std::uint32_t glass_table_count = 32;

/// The tables of the extended BSDF. Each is empty unless a material needs it.
struct ExtendedTables {
  Span<AlbedoTable<float>> sheen_albedo;
  /// There is one for each of a range of relative indices. x is without partial reflection, and y with it.
  Span<AlbedoTable<glm::vec2>> glass_albedo;
};

}  // namespace cutrace::device
