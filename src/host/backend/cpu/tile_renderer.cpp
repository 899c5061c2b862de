// The CPU's loop around the stages of a path. It is compiled once for each instruction set.

#include <utility>

#include "device/kernel/denoiser_guides.h"
#include "device/kernel/light_path.h"
#include "host/backend/cpu/learned_stages.h"
#include "host/backend/cpu/light_stages.h"
#include "host/backend/cpu/matte_stages.h"
#include "host/backend/cpu/sky_stages.h"
#include "host/backend/cpu/surface_stages.h"
#include "host/backend/cpu/volume_stages.h"

namespace cutrace::cpu {
namespace {

/// While it lives, denormal floats count as zero, as on the GPU. Some processors take a hundred times as long on them.
struct FlushToZero {
  uint32_t before = _mm_getcsr();
  FlushToZero() { _mm_setcsr(before | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON); }
  ~FlushToZero() { _mm_setcsr(before); }
};

/// Calls `visit` with each of the first `Count` values of an enumeration, as a std::integral_constant.
template <class Enum, int Count, class Visit>
void for_each_of(const Visit& visit) {
  [&]<int... Values>(std::integer_sequence<int, Values...>) {
    (visit(std::integral_constant<Enum, static_cast<Enum>(Values)>{}), ...);
  }(std::make_integer_sequence<int, Count>{});
}

class TileTracer {
 public:
  TileTracer(const TileJob& job, std::byte* workspace)
      : scene_(job.scene),
        settings_(job.settings),
        batch_(*reinterpret_cast<Batch*>(workspace)),
        training_(job.training) {
    for (int i = 0; i < tile_pixels; ++i) pixels_[i] = pixel_of(settings_.layout, job.tile, i);
  }

  std::uint64_t render(const SampleRange& samples, vec4* sums) {
    Range range = start(samples);
    if (has_volumes_) start_in_volumes(samples, range);
    if (has_matte_) std::fill_n(batch_.mattes.begin(), range.end, MattePath{});
    if (training_ != nullptr) for_samples(samples.count, [&](int, int lane) { batch_.logs[lane].clear(); });
    extend_paths(range, true, has_narrow_beams(samples));
    Groups groups = find_all_surfaces(range);
    // Culled faces are rare, and cost least to find once the surfaces are known.
    if (!has_volumes_ && has<feature::all>(scene_, feature::principled) &&
        any_culled(scene_, settings_, batch_, groups.hits())) {
      pass_culled_faces(range, camera_alpha());
      groups = find_all_surfaces(range);
    }
    for (int lane = 0; lane < range.end; ++lane)
      batch_.sums[lane] = vec4(0, 0, 0, coverage(settings_, paths_.states[lane], paths_.hits[lane]));
    for (range = bounce(groups, true); range.end > 0; range = bounce(find_all_surfaces(range), false))
      extend_paths(range, false);
    if (training_ != nullptr) summarise_paths(samples);
    if (has_matte_) show_background(samples);
    std::fill_n(sums, tile_pixels, vec4(0));
    for_samples(samples.count, [&](int pixel, int lane) { sums[pixel] += batch_.sums[lane]; });
    return rays_ + trace_.rays;
  }

  std::uint64_t render_aovs(const SampleRange& samples, Aovs* results) {
    Soa<Ray>& rays = paths_.rays();
    Soa<Hit>& hits = paths_.hits;
    const auto center = [&](int i) { return center_ray(scene_, settings_.layout, pixels_[i]); };
    for (int i = 0; i < tile_pixels; ++i) {
      rays.set(i, center(i));
      hits.set(i, no_hit(pixels_[i].inside ? far_away : 0));
    }
    trace_to_visible({0, tile_pixels}, {AlphaMode::threshold});
    for (int i = 0; i < tile_pixels; ++i)
      results[i] = start_aovs(scene_, pixels_[i], center(i).origin, rays[i], hits[i]);
    for (uint32_t index = 0; index < samples.blocks(sample_block); ++index) {
      const SampleRange block = samples.block(index, sample_block);
      trace_to_visible(start(block), camera_alpha(), has_narrow_beams(block));
      for_samples(block.count, [&](int pixel, int lane) {
        add_to_aovs_and_guides(scene_, settings_, pixels_[0].view, paths_.states[lane], hits[lane],
                               1 / static_cast<float>(samples.count), results[pixel], trace_);
      });
    }
    return rays_ + trace_.rays;
  }

 private:
  /// Calls `visit` with the pixel and the lane of each sample. Lanes hold the samples of one pixel after another.
  template <class Visit>
  void for_samples(uint32_t count, const Visit& visit) const {
    for (int pixel = 0, lane = 0; pixel < tile_pixels; ++pixel) {
      for (uint32_t i = 0; i < count && pixels_[pixel].inside; ++i) visit(pixel, lane++);
    }
  }

  Range start(const SampleRange& samples) {
    int count = 0;
    for (const Pixel& pixel : pixels_) {
      if (!pixel.inside) continue;
      const uint32_t key = pixel_key(scene_, settings_, pixel);
      for (uint32_t i = 0; i < sample_block; ++i)
        batch_.starts.set(Lane{count} + i, {vec2(pixel.x, pixel.y), key, samples.first + i});
      count += static_cast<int>(samples.count);
    }
    const int view = pixels_[0].view;
    const bool plain = settings_.filter == Filter::box && first_camera(scene_, view).lens_radius == 0;
    const auto stage = has<feature::all>(scene_, feature::motion) ? start_paths<feature::motion, false>
                       : plain                                    ? start_paths<0, true>
                                                                  : start_paths<0, false>;
    const Range range{0, whole_chunks(count)};
    stage(scene_, settings_, batch_, range, view, count);
    return range;
  }

  void trace_paths(Range range, AlphaRule alpha = {}, bool in_beams = false) {
    rays_ += batch_.tracer.trace<false>(scene_, paths_.rays(), paths_.hits, range, alpha, in_beams);
  }

  void start_in_volumes(const SampleRange& samples, Range range) {
    std::fill_n(batch_.volumes.begin(), range.end, VolumeState{});
    // The rays of a perspective camera all start in one place.
    const bool shared = first_camera(scene_, pixels_[0].view).orthographic == 0;
    InteriorList around;
    int found_for = -1;
    for_samples(samples.count, [&](int pixel, int lane) {
      if (found_for < 0 || (!shared && found_for != pixel))
        around = camera_interior(scene_, settings_.layout, pixels_[found_for = pixel], trace_);
      batch_.volumes[lane].interior = around;
    });
  }

  /// Takes the paths' rays to where they scatter or leave the scene.
  void extend_paths(Range range, bool camera_rays, bool in_beams = false) {
    const bool lamps = scene_.volumes.lamp_count > 0;
    if (has_volumes_) run(lamps ? start_flights<true> : start_flights<false>, range);
    trace_paths(range, camera_rays ? camera_alpha() : AlphaRule{}, in_beams);
    if (has_matte_ && !camera_rays) leave_catchers(scene_, settings_, batch_, range, pixels_[0].view, trace_);
    if (training_ != nullptr) run(log_rays, range);
    if (!camera_rays) add_crossed_lights(range);
    if (has_volumes_) {
      run(lamps ? weigh_flights<true> : weigh_flights<false>, range);
      finish_flights(scene_, settings_, batch_, range, trace_);
    }
    if (has_matte_ && !camera_rays) run(end_at_background, range);
  }

  void show_background(const SampleRange& samples) {
    MatteBlock block;
    for_samples(samples.count, [&](int, int lane) {
      vec4& sum = batch_.sums[lane];
      sum = block.add(batch_.mattes[lane], sum);
      if ((lane + 1) % samples.count == 0) sum += std::exchange(block, {}).background(settings_);
    });
  }

  void summarise_paths(const SampleRange& samples) {
    std::fill_n(training_, batch_paths, TrainingPath{});
    for_samples(samples.count, [&](int pixel, int lane) {
      const Start start = batch_.starts[lane];
      training_[pixel * sample_block + start.sample % sample_block] =
          batch_.logs[lane].summarise(batch_.sums[lane], make_sampler(start.key, start.sample));
    });
  }

  /// Whether the camera rays of a chunk stay close together.
  [[nodiscard]] bool has_narrow_beams(const SampleRange& samples) const {
    const Camera& camera = first_camera(scene_, pixels_[0].view);
    return training_ == nullptr && samples.count % (chunk / 2) == 0 && settings_.filter == Filter::box &&
           !has<feature::all>(scene_, feature::motion) && camera.lens_radius <= 0.01F * camera.focus_distance;
  }

  AlphaRule camera_alpha() { return {AlphaMode::stratified, &paths_.states.part(&PathState::sampler)}; }

  /// Traces the camera rays that have hit culled faces again from behind those, until none has.
  void pass_culled_faces(Range range, AlphaRule alpha) {
    Soa<Hit>& retraced = batch_.shadow_hits;
    for (int lane = range.begin; lane < range.end; ++lane) batch_.keys.set(lane, 1);
    do {
      for (int lane = range.begin; lane < range.end; ++lane) {
        Ray ray = paths_.rays()[lane];
        const bool culled = batch_.keys[lane] != 0 && pass_culled_face(scene_, ray, paths_.hits[lane]);
        if (culled) paths_.rays().set(lane, ray);
        batch_.keys.set(lane, culled ? 1 : 0);
        retraced.set(lane, no_hit(culled ? far_away : 0));
      }
      rays_ += batch_.tracer.trace<false>(scene_, paths_.rays(), retraced, range, alpha);
      batch_.chosen.select(batch_.keys, range, 1);
      for (const uint32_t lane : batch_.chosen) paths_.hits.set(lane, retraced[lane]);
    } while (batch_.chosen.count > 0);
  }

  void trace_to_visible(Range range, AlphaRule alpha, bool in_beams = false) {
    trace_paths(range, alpha, in_beams);
    if (has<feature::all>(scene_, feature::principled | feature::volumes)) pass_culled_faces(range, alpha);
  }

  template <class Stage, class... More>
  void run(const Stage& stage, Range range, const More&... more) {
    if (range.begin < range.end) stage(scene_, settings_, batch_, range, more...);
  }

  /// Groups the traced paths, and finds the surfaces of those that have hit one.
  Groups find_all_surfaces(Range range) {
    const Groups groups = group_paths(scene_, settings_, batch_, range);
    run(find_medium_points, groups.of(BsdfType::medium));
    for (uint32_t first = 0; first < missed; first += hit_shape_count) {
      if (first == group_of(BsdfType::medium, 0)) continue;
      for_each_of<HitShape, hit_shape_count>(
          [&](auto shape) { run(find_surfaces<shape>, groups.of(first + static_cast<uint32_t>(shape()))); });
    }
    return groups;
  }

  /// Does for all grouped paths what `shade_hit` and `shade_miss` do for one, and traces their shadow rays. Returns the
  /// lanes of the paths that may go on. `camera_rays` only saves work, since those need no MIS weights.
  Range bounce(const Groups& groups, bool camera_rays) {
    const Lighting& lighting = scene_.lighting;
    run(read_sky, groups.of(missed), batch_.grouped.rays().part(&Ray::direction), !camera_rays);
    run(lighting.portal_count > 0 && !camera_rays ? add_sky_with_portals : add_sky, groups.of(missed));
    if (lighting.sun_count > 0) run(add_suns, groups.of(missed));

    const Range scattering = groups.before(BsdfType::absorber);
    const bool plain = (scene_.features & (feature::principled | feature::motion)) == 0;
    run(plain ? texture_surfaces<feature::instances> : texture_surfaces<feature::all>, scattering);
    run(add_emitters, groups.hits());
    if (has_volumes_) run(scale_indices, scattering);
    run(read_principled_maps, groups.of(BsdfType::principled));
    run(make_extended_bsdfs, groups.of(BsdfType::extended));

    Range lit;
    for_each_of<BsdfType, static_cast<int>(first_specular)>([&](auto type) {
      if (!samples_lights<feature::all>(scene_, lighting, type)) return;
      run(find_receiver_normals<type>, groups.of(type));
      lit.end = groups.of(type).end;
    });
    if (lit.end > 0) sample_lights(lit);
    for_each_of<BsdfType, static_cast<int>(BsdfType::absorber)>([&](auto type) {
      if (scene_.layered) return scatter < type, type == BsdfType::principled > (groups.of(type));
      scatter<type, false>(groups.of(type));
    });
    rays_ += batch_.tracer.trace<true>(scene_, batch_.shadows.part(&ShadowRay::ray), batch_.shadow_hits, lit);
    if (has_matte_) follow_mattes(scene_, settings_, batch_, scattering, lit.end, trace_);
    has_volumes_ ? add_transmitted_light(scene_, settings_, batch_, lit, trace_) : run(add_direct_light, lit);
    if (scene_.caustics.light_paths > 0) weigh_caustics(scattering, camera_rays);
    for_each_of<BsdfType, bsdf_type_count>([&](auto type) {
      if (training_ != nullptr && is_guided(scene_, type)) run(log_vertices, groups.of(type));
    });
    if (has_volumes_) run(leave_surfaces, scattering);
    return scattering;
  }

  template <BsdfType Type, bool Layered>
  void scatter(Range range) {
    const bool lit = samples_lights<feature::all>(scene_, scene_.lighting, Type);
    if constexpr (may_be_guided(Type)) {
      if (scene_.guide.cells.size > 0 && is_guided(scene_, Type)) {
        // One loop serves the rare guided paths that have no light to sample too.
        for (int lane = range.begin; lane < range.end && !lit; ++lane) batch_.direct.set(lane, {});
        run(fetch_guide_cells, range);
        return run(scatter_paths < Type, true, Type == BsdfType::principled, true >, range);
      }
    }
    run(lit ? scatter_paths<Type, (Type < first_specular), Layered> : scatter_paths<Type, false, Layered>, range);
  }

  void weigh_caustics(Range range, bool camera_rays) {
    if (!camera_rays) return run(follow_caustics, range);
    run(has<feature::all>(scene_, feature::motion) ? start_caustics<feature::motion> : start_caustics<0>, range,
        pixels_[0].view);
  }

  void add_crossed_lights(Range range) {
    const Lighting& lighting = scene_.lighting;
    for (uint32_t i = 0; i < lighting.shadowless.size; ++i) {
      const Light& light = lighting.lights[lighting.shadowless[i]];
      const auto stage = (light.kind & special_light_kinds) != 0  ? add_crossed_special_light
                         : (light.kind & light_kind::sphere) != 0 ? add_crossed_light<light_kind::sphere>
                                                                  : add_crossed_light<light_kind::flat>;
      run(stage, range, light);
    }
  }

  void sample_lights(Range range) {
    const Lighting& lighting = scene_.lighting;
    for_each_of<uint32_t, bvh_width>([&](auto last) {
      if (lighting.nodes[lighting.root].count == last + 1) run(pick_lights<last + 1>, range);
    });
    if (lighting.nodes.size > 1) run(descend_to_lights, range);
    const bool special = (lighting.kinds & special_light_kinds) != 0;
    const bool lone = lighting.lights.size == 1 && !special;
    run(fetch_lights, range, lone);
    for_each_of<int, std::countr_zero(light_kind::sky)>([&](auto bit) {
      if ((lighting.kinds >> bit & 1) != 0)
        run(lone ? sample_plain_lights<1U << bit, true> : sample_plain_lights<1U << bit, false>, range);
    });
    if (special) run(sample_special_lights, range);
    if (lighting.sky.sampled) run(sample_sky_image, range);
    if ((lighting.kinds & light_kind::shows_sky) == 0) return;
    run(read_sky, range, batch_.light_samples().part(&LightSample::direction), lighting.portal_count > 0);
    run(apply_sky_radiance, range);
  }

  const FlushToZero flush_;
  const SceneView& scene_;
  const TraceSettings& settings_;
  Batch& batch_;
  TrainingPath* training_;
  Paths& paths_ = batch_.paths;
  bool has_volumes_ = has<feature::all>(scene_, feature::volumes);
  bool has_matte_ = matte_traits(scene_, settings_) != 0;
  RayTrace trace_{scene_};
  std::array<Pixel, tile_pixels> pixels_;
  std::uint64_t rays_ = 0;
};

std::uint64_t trace_tile(const TileJob& job, vec4* sums, std::byte* workspace) {
  return TileTracer(job, workspace).render(job.samples, sums);
}

std::uint64_t trace_tile_aovs(const TileJob& job, Aovs* results, std::byte* workspace) {
  return TileTracer(job, workspace).render_aovs(job.samples, results);
}

std::uint64_t trace_light_paths(const SceneView& scene, const TraceSettings& settings, const LightPaths& paths,
                                uint32_t begin, uint32_t end) {
  const FlushToZero flush;
  RayTrace trace{scene};
  for (uint32_t index = begin; index < end; ++index) trace_light_path(scene, settings, paths, index, trace);
  return trace.rays;
}

void intersect_rays(const SceneView& scene, const Ray* rays, Hit* hits, std::size_t count, bool any_hit,
                    std::byte* workspace) {
  const FlushToZero flush;
  Batch& batch = *reinterpret_cast<Batch*>(workspace);
  Paths& traced = batch.paths;
  const bool in_beams = !has<feature::all>(scene, feature::motion);
  for (std::size_t first = 0; first < count; first += batch_paths) {
    const int size = static_cast<int>(std::min<std::size_t>(batch_paths, count - first));
    const Range range{0, whole_chunks(size)};
    for (int lane = 0; lane < range.end; ++lane) {
      traced.rays().set(lane, rays[first + std::min(lane, size - 1)]);
      traced.hits.set(lane, no_hit(lane < size ? hits[first + lane].distance : 0));
    }
    any_hit ? batch.tracer.trace<true>(scene, traced.rays(), traced.hits, range)
            : batch.tracer.trace<false>(scene, traced.rays(), traced.hits, range, {}, in_beams);
    for (int lane = 0; lane < size; ++lane) hits[first + lane] = traced.hits[lane];
  }
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" constinit const TileRenderer CUTRACE_TILE_RENDERER{instruction_set, sizeof(Batch),     trace_tile,
                                                              trace_tile_aovs, trace_light_paths, intersect_rays};

}  // namespace cutrace::cpu
