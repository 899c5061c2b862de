// The members of a Scene's structs. Hashing, validation and serialisation all follow this one list.
// Those of Material are in its table of parameters.
#pragma once

#include "cutrace/scene.h"
#include "host/scene/material_parameters.h"
#include "host/system/serializer.h"

namespace cutrace {

CUTRACE_MEMBERS(Sphere, center, radius)
CUTRACE_MEMBERS(Quad, corner, u, v)
CUTRACE_MEMBERS(Box, min, max)
CUTRACE_MEMBERS(MeshInstance, mesh)
CUTRACE_MEMBERS(PointLight, position, intensity, radius)
CUTRACE_MEMBERS(SpotLight, bulb, direction, angle, inner_angle)
CUTRACE_MEMBERS(Sun, direction, irradiance, angle)
CUTRACE_MEMBERS(Transform, scale, rotate, orientation, translate)
CUTRACE_MEMBERS(Object, shape, transform, parent, material, id, visible, casts_shadow, shadow_catcher)
CUTRACE_MEMBERS(MorphTarget, weight, offsets)
CUTRACE_MEMBERS(Bone, transform, parent)
CUTRACE_MEMBERS(Joint, bone, inverse_bind)
CUTRACE_MEMBERS(Deformation, targets, bones, joints, influences)
CUTRACE_MEMBERS(Mesh, name, origin, positions, normals, uvs, second_uvs, tangents, colors, triangles, materials,
                deformation)
CUTRACE_MEMBERS(Image, width, height, pixels)
CUTRACE_MEMBERS(Bitmap, width, height, pixels, format, wide_pixels, same_as)
CUTRACE_MEMBERS(Texture, bitmap, transform, wrap_u, wrap_v, nearest, second_uvs, channel, strength)
CUTRACE_MEMBERS(ConstantSky, color)
CUTRACE_MEMBERS(GradientSky, bottom, top)
CUTRACE_MEMBERS(PaletteSky, brightness, contrast, frequency, offsets, shift)
CUTRACE_MEMBERS(ImageSky, image, scale, rotate)
CUTRACE_MEMBERS(Camera, position, look_at, up, fov, height, aperture, focus_distance, parent, shift)
CUTRACE_MEMBERS(Animation, duration, fps, shutter)
CUTRACE_MEMBERS(Clip, name, number, duration, plays)
CUTRACE_MEMBERS(Scene, film, camera, environment, animation, objects, materials, meshes, bitmaps, warnings, repairs,
                sources, missing_sources, clips)

/// Whether any Keyed value inside a material, shape, transform, camera or environment has keys.
template <class T>
bool is_animated(const T& value) {
  bool animated = false;
  for_each_leaf(value, [&]<class Leaf>(const Leaf& leaf) {
    if constexpr (is_instance<Leaf, Keyed>) animated |= leaf.animated();
  });
  return animated;
}

/// A constant is serialised as a single key.
template <class T>
void transfer(Serializer& serializer, Keyed<T>& value) {
  std::vector<Key<T>> keys(value.keys().begin(), value.keys().end());
  if (keys.empty()) keys.push_back({0, value.at(0)});
  Ease ease = value.ease();
  serializer(keys, ease);
  if (serializer.reading()) value = Keyed<T>(std::move(keys), ease);
}

}  // namespace cutrace
