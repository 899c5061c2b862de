#include "host/render/identity.h"

#include "host/bake/materials.h"
#include "host/bake/sky.h"

namespace cutrace {
namespace {

struct SettingHashes {
  Fingerprint samples;  // This covers what decides each sample.
  Fingerprint picture;  // This covers that, and how the samples become a picture.
};

/// The structured bindings stop compiling when a struct gains a member, so that none can be forgotten.
SettingHashes hash_settings(Fingerprint picture, const FilmSettings& film, const RenderOptions& options) {
  const auto& [width, height, spp, max_bounces, filter, exposure, tonemap, max_bounces_chosen] = film;
  // Every acceleration structure finds the same hits, so `accel` does not count.
  const auto& [seed, accel, chosen_region, transparent, aovs, denoise, clamp, noise, time_limit, progress, sampling,
               backdrop] = options;
  const auto& [depth, normal, albedo, id, metallic, roughness, emission, position] = aovs;
  const Region region = chosen_region.value_or(Region{0, 0, width, height});
  Fingerprint samples;
  samples.add(width, height, region.x, region.y, region.width, region.height);
  samples.add(seed, max_bounces, static_cast<float>(clamp), filter, transparent, noise);
  if (sampling != Sampling::automatic) samples.add(sampling);
  if (transparent && backdrop) samples.add(backdrop->r, backdrop->g, backdrop->b);
  picture.add(samples.value(), spp, exposure, tonemap, denoise, depth, normal, albedo, id);
  if (metallic || roughness || emission || position) picture.add(metallic, roughness, emission, position);
  if (time_limit > 0) picture.add(time_limit);
  return {samples, picture};
}

}  // namespace

SampleIdentity sample_identity(std::uint64_t scene, std::span<const View> views, const FilmSettings& film,
                               const RenderOptions& options) {
  for (const auto& [to_world, fov, height, aperture, focus_distance, stream, shift, pixel_aspect] : views) {
    Fingerprint hash;
    hash.add(scene, fov, height.value_or(0), aperture, focus_distance, stream);
    hash.add_bytes({reinterpret_cast<const char*>(&to_world), sizeof to_world});
    if (shift != glm::dvec2(0) || pixel_aspect != 1) hash.add(shift.x, shift.y, pixel_aspect);
    scene = hash.value();
  }
  return {scene, hash_settings({}, film, options).samples.value()};
}

std::uint64_t with_lightings(std::uint64_t scene, std::span<const ViewLighting> lightings) {
  for (const auto& [prepared, rotate, lamps] : lightings) {
    const device::Sky& sky = prepared.baked()->offsets;
    const std::span<const std::byte> image = prepared.baked()->buffer.bytes();
    Fingerprint hash;
    const auto add_plain = [&](const auto& value) {
      hash.add_bytes({reinterpret_cast<const char*>(&value), sizeof value});
    };
    hash.add(scene, rotate, sky.kind, sky.turn, sky.width)
        .add_bytes({reinterpret_cast<const char*>(image.data()), image.size()});
    add_plain(std::array{sky.base, sky.scale, sky.frequency, sky.phase});
    for (const Lamp& lamp : lamps) std::visit(add_plain, lamp);
    scene = hash.value();
  }
  return scene;
}

RenderOptions options_in_effect(const Scene& scene, RenderOptions options) {
  if (std::ranges::none_of(scene.materials, may_be_smooth_glass)) options.backdrop.reset();
  return options;
}

FilmSettings with_defaults_of(const SampleIdentity& stored, FilmSettings film, const RenderOptions& options) {
  if (film.max_bounces_chosen || film.max_bounces != FilmSettings().max_bounces) return film;
  // Release 0.1.0 gave scene files 8 bounces, and models 16.
  for (const int bounces : {8, 16}) {
    FilmSettings earlier = film;
    earlier.max_bounces = bounces;
    if (hash_settings({}, earlier, options).samples.value() == stored.settings) return earlier;
  }
  return film;
}

void add_picture_settings(Fingerprint& hash, const FilmSettings& film, const RenderOptions& options) {
  hash = hash_settings(hash, film, options).picture;
}

void add_file_settings(Fingerprint& hash, const SaveOptions& options) {
  const auto& [background, half, mark, aov_format, depth_unit] = options;
  const glm::vec3 color = background.value_or(glm::vec3(-1));
  hash.add(half, color.r, color.g, color.b);
  if (aov_format) hash.add(*aov_format, aov_format == AovFormat::png ? depth_unit : 0);
}

FrameFingerprints::FrameFingerprints(const Scene& scene, const RenderOptions& options) : animation_(scene.animation) {
  constant_.add(scene_fingerprint(scene, 0, &animated_));
  add_picture_settings(constant_, scene.film, options_in_effect(scene, options));
  if (!options.aovs.id) return;
  for (const Object& object : scene.objects) constant_.add(object.id);
}

std::uint64_t FrameFingerprints::of(int frame) const {
  Fingerprint hash = constant_;
  hash.add(frame);
  for (const auto& add : animated_) add(hash, frame / animation_.fps, (frame + animation_.shutter) / animation_.fps);
  return hash.value();
}

}  // namespace cutrace
