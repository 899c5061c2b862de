#include "host/scene/validate.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <string_view>

#include "host/scene/extent.h"
#include "host/scene/members.h"
#include "host/scene/pose.h"
#include "host/system/fail.h"

namespace cutrace {
namespace {

/// Whether a number stays finite as a float, which is what a device computes in.
bool fits_float(double value) { return std::abs(value) <= std::numeric_limits<float>::max(); }

template <class Components>
bool fits_float(const Components& value) {
  for (int i = 0; i < Components::length(); ++i) {
    if (!fits_float(double{value[i]})) return false;
  }
  return true;
}

/// The loop has no branches, so that it runs at the speed of memory.
template <class Vec>
bool all_finite(const std::vector<Vec>& values) {
  constexpr std::uint32_t exponent = 0x7F800000;
  std::uint32_t highest = 0;
  for (const Vec& value : values) {
    for (int i = 0; i < Vec::length(); ++i)
      highest = std::max(highest, std::bit_cast<std::uint32_t>(value[i]) & exponent);
  }
  return highest != exponent;
}

template <class T>
bool has_valid_keys(const Keyed<T>& value) {
  const auto keys = value.keys();
  return fits_float(value.at(0)) && std::ranges::is_sorted(keys, {}, &Key<T>::time) &&
         std::ranges::all_of(keys, [](const Key<T>& key) { return fits_float(key.time) && fits_float(key.value); });
}

/// The part of a scene that is being checked.
struct ScenePart {
  std::string_view noun;
  std::ptrdiff_t index = -1;

  void require(bool holds, std::string_view cause) const {
    if (holds) return;
    if (index < 0) fail("the scene's {}: {}", noun, cause);
    fail("the scene's {} {}: {}", noun, index, cause);
  }

  template <class T>
  void require_numbers(const T& value) const {
    for_each_leaf(value, [&]<class Leaf>(const Leaf& leaf) {
      if constexpr (is_instance<Leaf, Keyed> || std::is_same_v<Leaf, double>) {
        require(has_valid_keys(Keyed(leaf)), "a number is not finite, or keys are not in order of time");
      }
    });
  }

  void require_raster(const auto& image) const {
    require(image.width > 0 && image.height > 0 &&
                image.pixels.size() == static_cast<std::size_t>(image.width) * static_cast<std::size_t>(image.height),
            "the image is empty, or does not have width x height pixels");
  }
};

bool is_handle_or_none(std::int32_t handle, std::size_t count) {
  return handle >= -1 && handle < std::ptrdiff_t(count);
}

void validate_deformation(const ScenePart& part, const Deformation& deformation, std::size_t vertices) {
  const auto& [targets, bones, joints, influences] = deformation;
  for (const MorphTarget& target : targets) {
    part.require_numbers(target.weight);
    std::size_t next = 0;
    for (const auto& [vertex, position, normal, tangent] : target.offsets) {
      part.require(vertex >= next && vertex < vertices, "a morph target's vertices do not rise, or are out of range");
      part.require(fits_float(position) && fits_float(normal) && fits_float(tangent), "a morph target is not finite");
      next = vertex + 1;
    }
  }
  for (std::size_t i = 0; i < bones.size(); ++i) {
    part.require(is_handle_or_none(bones[i].parent, i), "a bone's parent is not an earlier bone");
    part.require_numbers(bones[i]);
  }
  for (const auto& [bone, inverse_bind] : joints) {
    part.require(is_handle_or_none(bone, bones.size()), "a joint's bone is not in its skeleton");
    for (int i = 0; i < 4; ++i) part.require(fits_float(inverse_bind[i]), "a joint's matrix is not finite");
  }
  part.require(joints.empty() || vertices == 0 || (!influences.empty() && influences.size() % vertices == 0),
               "it does not have the same number of influences for each position");
  const auto is_valid = [count = joints.size()](const Influence& influence) {
    return influence.joint < count && influence.weight >= 0 && influence.weight <= 1;
  };
  part.require(std::ranges::all_of(influences, is_valid), "an influence has no joint, or a weight outside 0 to 1");
}

void validate_mesh(const ScenePart& part, const Mesh& mesh, const Scene& scene) {
  const auto attribute = [&](const auto& values, std::string_view name) {
    if (!values.empty() && values.size() != mesh.positions.size()) {
      part.require(false, fmt::format("it has {} {} for {} positions", values.size(), name, mesh.positions.size()));
    }
    if (!all_finite(values)) part.require(false, fmt::format("one of its {} is not finite", name));
  };
  attribute(mesh.positions, "positions");
  attribute(mesh.normals, "normals");
  attribute(mesh.uvs, "uvs");
  attribute(mesh.second_uvs, "second uvs");
  attribute(mesh.tangents, "tangents");
  attribute(mesh.colors, "colors");
  part.require(fits_float(mesh.origin), "its origin is not finite");
  glm::uvec3 highest(0);
  for (const glm::uvec3& triangle : mesh.triangles) highest = glm::max(highest, triangle);
  part.require(mesh.triangles.empty() || std::max({highest.x, highest.y, highest.z}) < mesh.positions.size(),
               "a triangle names a position that it does not have");
  part.require(mesh.materials.empty() || mesh.materials.size() == mesh.triangles.size(),
               "it does not have one material for each triangle");
  const auto known = [&](std::int32_t material) { return is_handle_or_none(material, scene.materials.size()); };
  part.require(std::ranges::all_of(mesh.materials, known), "a triangle's material is not in the scene");
  validate_deformation(part, mesh.deformation, mesh.positions.size());
}

void validate_material(const ScenePart& part, const Material& own, const Scene& scene) {
  part.require(own.type <= MaterialType::clear, "its type is unknown");
  part.require_numbers(own);
  for (const Texture& texture : own.textures) {
    if (texture.bitmap == -1) continue;
    part.require(is_handle_or_none(texture.bitmap, scene.bitmaps.size()), "a texture's bitmap is not in the scene");
    part.require(texture.channel < 4, "a texture's channel is above 3");
    part.require(fits_float(texture.transform[0]) && fits_float(texture.transform[1]) &&
                     fits_float(texture.transform[2]) && std::isfinite(texture.strength),
                 "a texture's transform or strength is not finite");
  }
}

void validate_object(const ScenePart& part, const Object& object, const Scene& scene) {
  part.require(is_handle_or_none(object.parent, part.index), "its parent is not an earlier object");
  part.require(is_handle_or_none(object.material, scene.materials.size()), "its material is not in the scene");
  part.require_numbers(object);
  if (const auto* instance = std::get_if<MeshInstance>(&object.shape)) {
    part.require(instance->mesh >= 0 && instance->mesh < std::ssize(scene.meshes), "its mesh is not in the scene");
  }
}

void validate_environment(const Environment& environment) {
  const ScenePart part{"environment"};
  part.require_numbers(environment);
  if (const auto* sky = std::get_if<ImageSky>(&environment)) {
    part.require_raster(sky->image);
    part.require(all_finite(sky->image.pixels), "a pixel is not finite");
  }
}

void validate_bitmap(const ScenePart& part, const Bitmap& bitmap, const Scene& scene) {
  if (bitmap.same_as != -1) {
    part.require(is_handle_or_none(bitmap.same_as, scene.bitmaps.size()) && scene.bitmaps[bitmap.same_as].same_as < 0,
                 "the bitmap that it is the same as is not in the scene, or has no pixels of its own");
    return;
  }
  part.require_raster(bitmap);
  part.require(bitmap.wide_pixels.size() == (bitmap.format == TexelFormat::unorm8 ? 0 : bitmap.pixels.size()),
               "its wide pixels do not go with its format and its size");
  constexpr std::uint16_t infinity = 0x7c00;  // Negative floats have higher bits still.
  const auto is_sound = [](glm::u16vec4 pixel) { return std::max({pixel.x, pixel.y, pixel.z}) < infinity; };
  part.require(bitmap.format != TexelFormat::half || std::ranges::all_of(bitmap.wide_pixels, is_sound),
               "a pixel is negative or not finite");
}

void validate_settings(const Scene& scene) {
  const FilmSettings& film = scene.film;
  ScenePart{"film"}.require(
      film.width > 0 && film.height > 0 && film.spp > 0 && film.max_bounces >= 0 && std::isfinite(film.exposure),
      "width, height and spp must be positive, max_bounces not negative, and exposure finite");
  const Animation& animation = scene.animation;
  ScenePart{"animation"}.require(animation.duration >= 0 && animation.fps > 0 && animation.shutter >= 0 &&
                                     animation.shutter <= 1 &&
                                     animation.duration * animation.fps < std::numeric_limits<int>::max(),
                                 "fps must be positive, duration not negative, both finite, and shutter from 0 to 1");
  const Camera& camera = scene.camera;
  const ScenePart part{"camera"};
  part.require_numbers(camera);
  part.require(is_handle_or_none(camera.parent, scene.objects.size()), "its parent is not in the scene");
  if (const auto fault = camera_fault(camera, animation)) part.require(false, *fault);
}

const char* view_fault(const Camera& camera, double time) {
  const glm::dvec3 forward = camera.look_at.at(time) - camera.position.at(time);
  const glm::dvec3 up = camera.up.at(time);
  if (glm::length(forward) == 0) return R"(the camera looks at itself: "look_at" equals "position")";
  if (glm::length(glm::cross(forward, up)) <= 1e-9 * glm::length(forward) * glm::length(up)) {
    return R"(the camera looks along its "up"; give another, such as "up": [0, 0, -1] to look straight down)";
  }
  if (camera.height ? camera.height->at(time) <= 0 : camera.fov.at(time) <= 0 || camera.fov.at(time) >= 180) {
    return R"("fov" must be between 0 and 180, and "height" positive)";
  }
  return nullptr;
}

}  // namespace

std::optional<std::string> camera_fault(const Camera& camera, const Animation& animation) {
  std::vector<double> times;
  for (const Vector* value : {&camera.position, &camera.look_at, &camera.up}) {
    for (const auto& key : value->keys()) times.push_back(key.time);
  }
  const bool moves = !times.empty();
  for (int frame = 0; frame < (moves ? frame_count(animation) : 1); ++frame) times.push_back(frame / animation.fps);
  for (const double time : times) {
    if (const char* fault = view_fault(camera, time)) return moves ? fmt::format("at {:g} s {}", time, fault) : fault;
  }
  return {};
}

void validate_changed_mesh(const Scene& scene, int mesh) {
  if (mesh < 0 || mesh >= std::ssize(scene.meshes))
    fail("there is no mesh {}: the scene has {}", mesh, scene.meshes.size());
  validate_mesh({"mesh", mesh}, scene.meshes[mesh], scene);
  check_extent(scene);
}

void validate(const Environment& environment) { validate_environment(environment); }

void validate(const Scene& scene) try {
  validate_settings(scene);
  validate_environment(scene.environment);
  for (int i = 0; i < std::ssize(scene.bitmaps); ++i) validate_bitmap({"bitmap", i}, scene.bitmaps[i], scene);
  for (int i = 0; i < std::ssize(scene.meshes); ++i) validate_mesh({"mesh", i}, scene.meshes[i], scene);
  for (int i = 0; i < std::ssize(scene.materials); ++i) validate_material({"material", i}, scene.materials[i], scene);
  for (int i = 0; i < std::ssize(scene.objects); ++i) validate_object({"object", i}, scene.objects[i], scene);
  check_extent(scene);
} catch (const Error& error) {
  if (scene.sources.empty()) throw;
  fail("{}: {}", scene.sources.front().string(), error.what());
}

}  // namespace cutrace
