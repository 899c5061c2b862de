// Each stage of device/path/path.h as a loop over a group of paths. Common work is in vector loops; what is rare or
// full of branches is in scalar ones, over only the paths that need it.
#pragma once

#include "host/backend/cpu/grouping.h"

namespace cutrace::cpu {

/// All that a stage works on.
#define CUTRACE_STAGE_INPUTS                                                                                     \
  [[maybe_unused]] const SceneView& __restrict scene, [[maybe_unused]] const TraceSettings& __restrict settings, \
      Batch& __restrict batch, Range range

template <Features F, bool Plain>
CUTRACE_STAGE void start_paths(CUTRACE_STAGE_INPUTS, int view, int count) {
  for_lanes(range, [&](std::ptrdiff_t lane) {
    const Start start = batch.starts[lane];
    const Sampler sampler = make_sampler(start.key, start.sample);
    Path path = start_path(sample_camera<F, Plain>(scene, settings, view, start.corner, sampler), sampler);
    path.throughput = vec3(static_cast<int>(lane) < count ? 1.0F : 0.0F);
    batch.paths.set(lane, path, static_cast<uint32_t>(lane));
  });
}

CUTRACE_FN void add_light(Batch& batch, std::ptrdiff_t lane, const vec3& light) {
  batch.sums[batch.grouped.cargo[lane].sample] += vec4(light, 0);
}

template <SkyKind K>
CUTRACE_STAGE void see_sky(CUTRACE_STAGE_INPUTS, int bounces) {
  for_lanes(range, [&](std::ptrdiff_t lane) {
    const Path path = batch.grouped[lane];
    batch.light.set(lane, from_sky(settings, path, sky_light<K>(scene.lighting.sky, path.ray.direction), bounces));
  });
  for (int lane = range.begin; lane < range.end; ++lane) add_light(batch, lane, batch.light[lane]);
}

inline CUTRACE_STAGE void see_suns(CUTRACE_STAGE_INPUTS, int bounces) {
  for (int lane = range.begin; lane < range.end; ++lane)
    add_light(batch, lane, from_suns(scene.lighting, settings, batch.grouped[lane], bounces));
}

template <Form F>
CUTRACE_FN Contact contact_of(const SceneView& scene, const Ray& ray, const Hit& hit) {
  if constexpr (F == Form::quad) return quad_contact(scene.quads[hit.primitive].height, ray, hit.distance);
  if constexpr (F == Form::sphere) return sphere_contact(sphere_of(scene, hit.primitive), ray, hit.distance);
  if constexpr (F == Form::triangle) return triangle_contact(scene, hit);
  if constexpr (F == Form::placed_triangle) {
    return contact_to_world(triangle_contact(scene, hit), placement_at<0>(scene, scene.instances[hit.instance], 0));
  }
  if constexpr (F == Form::other) return find_contact<feature::all>(scene, ray, hit);
}

template <Form F>
CUTRACE_STAGE void find_surfaces(CUTRACE_STAGE_INPUTS) {
  const auto find = [&](std::ptrdiff_t lane) {
    const Ray ray = batch.grouped.traced.rays[lane];
    const Contact contact = contact_of<F>(scene, ray, batch.grouped.traced.hits[lane]);
    batch.surfaces.set(lane,
                       face_viewer(contact, ray.direction, scene.materials[batch.grouped.struck[lane].material].color));
  };
  if constexpr (F == Form::other) {
    for (int lane = range.begin; lane < range.end; ++lane) find(lane);
  } else {
    for_lanes(range, find);
  }
}

template <Features F>
CUTRACE_STAGE void finish_surfaces(CUTRACE_STAGE_INPUTS) {
  batch.chosen.select_any(batch.grouped.struck.column(offsetof(Struck, traits)), range, traits_to_finish);
  for (const uint32_t lane : batch.chosen) {
    Surface surface = batch.surfaces[lane];
    finish_surface<F>(scene, scene.materials[batch.grouped.struck[lane].material], batch.grouped.traced.rays[lane],
                      batch.grouped.traced.hits[lane], surface);
    batch.surfaces.set(lane, surface);
  }
}

inline CUTRACE_STAGE void see_emitters(CUTRACE_STAGE_INPUTS, int bounces) {
  batch.chosen.select_any(batch.grouped.struck.column(offsetof(Struck, traits)), range, trait::emits);
  for (const uint32_t lane : batch.chosen) {
    const Path path = batch.grouped[lane];
    if (!path.alive()) continue;
    add_light(batch, lane,
              from_surface<feature::all>(scene, settings, path, batch.grouped.traced.hits[lane],
                                         scene.materials[batch.grouped.struck[lane].material],
                                         batch.surfaces[lane].front != 0, bounces));
  }
}

inline CUTRACE_STAGE void make_principled_lobes(CUTRACE_STAGE_INPUTS) {
  for (int lane = range.begin; lane < range.end; ++lane) {
    const Ray ray = batch.grouped.traced.rays[lane];
    const Hit hit = batch.grouped.traced.hits[lane];
    const Paint<feature::all> paint{scene, scene.materials[batch.grouped.struck[lane].material], ray, hit};
    batch.principled.set(lane, make_principled_shading(paint, batch.surfaces[lane]));
  }
}

template <Lobe L>
CUTRACE_STAGE void find_receptions(CUTRACE_STAGE_INPUTS) {
  for_lanes(range, [&](std::ptrdiff_t lane) {
    batch.receptions.set(lane, reception(L, scene.materials[batch.grouped.struck[lane].material], batch.surfaces[lane],
                                         -batch.grouped.traced.rays[lane].direction));
  });
}

CUTRACE_FN Receiver receiver_at(const Batch& batch, std::ptrdiff_t lane) {
  return {batch.surfaces[lane].origin, batch.receptions[lane]};
}

template <int Width>
CUTRACE_STAGE void pick_lights(CUTRACE_STAGE_INPUTS, int bounces) {
  const LightNode root = scene.lighting.nodes[0];
  for_lanes(range, [&](std::ptrdiff_t lane) {
    batch.picks.set(lane,
                    pick_at_root<Width>(root, receiver_at(batch, lane), batch.grouped.cargo[lane].sampler, bounces));
  });
}

/// Samples one light for the paths that picked it.
template <uint32_t Shape>
CUTRACE_STAGE void sample_one_light(CUTRACE_STAGE_INPUTS, uint32_t index) {
  const Light light = scene.lighting.lights[index];
  for_lanes(range, [&](std::ptrdiff_t lane) {
    const LightPick pick = batch.picks[lane];
    const LightSample sample =
        sample_plain_light<Shape>(scene.lighting, light, batch.surfaces[lane].origin, {pick.choice.u, pick.v});
    batch.light_samples.set(lane, with_chance(sample, pick.choice.chance), pick.choice.child == index);
  });
}

/// For the paths that picked this child of the root: a cluster or a special light.
inline CUTRACE_STAGE void sample_any_lights(CUTRACE_STAGE_INPUTS, uint32_t child, int bounces) {
  batch.chosen.select(batch.picks.column(offsetof(LightPick, choice.child)), range,
                      [child](const Words16& words) { return words == child; });
  for (const uint32_t lane : batch.chosen) {
    const Receiver receiver = receiver_at(batch, lane);
    const Path path = batch.grouped[lane];
    batch.light_samples.set(lane, sample_pick<feature::all>(scene, batch.picks[lane], receiver, path, bounces));
  }
}

template <Lobe L>
CUTRACE_FN auto shading_at(const SceneView& scene, const Batch& batch, std::ptrdiff_t lane) {
  if constexpr (L == Lobe::principled) {
    return batch.principled[lane];
  } else {
    return make_shading<L>(scene.materials[batch.grouped.struck[lane].material], batch.surfaces[lane],
                           -batch.grouped.traced.rays[lane].direction);
  }
}

template <Lobe L>
CUTRACE_STAGE void scatter_paths(CUTRACE_STAGE_INPUTS, int bounces) {
  for_lanes(range, [&](std::ptrdiff_t lane) {
    const Path path = batch.grouped[lane];
    const Surface surface = batch.surfaces[lane];
    const LightSample light = L < Lobe::mirror ? batch.light_samples[lane] : no_light();
    const Dice dice = roll_dice(path.sampler, bounces);
    const Interaction interaction =
        interact(shading_at<L>(scene, batch, lane), -path.ray.direction, light.direction, dice);
    if constexpr (L < Lobe::mirror) {
      const Shadow shadow = cast_shadow(settings, path, surface, interaction, light, bounces);
      batch.shadows.rays.set(lane, shadow.ray);
      batch.shadows.hits.set(lane, no_hit(shadow.reach));
      batch.light.set(lane, shadow.light);
    }
    const Origin origin{batch.receptions[lane], interaction.next.pdf, batch.picks[lane].choice.first_chance};
    batch.paths.set(lane, scatter(scene, settings, path, surface, interaction, origin, dice, bounces),
                    batch.grouped.cargo[lane].sample);
  });
}

inline CUTRACE_STAGE void add_unshadowed(Batch& __restrict batch, Range range) {
  batch.chosen.select(batch.shadows.hits.column(offsetof(Hit, primitive)), range,
                      [](const Words16& words) { return words == none; });
  for (const uint32_t lane : batch.chosen) add_light(batch, lane, batch.light[lane]);
}

}  // namespace cutrace::cpu
