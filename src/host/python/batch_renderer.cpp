#include "host/python/batch_renderer.h"

#include <tbb/global_control.h>

#include "cutrace/save.h"
#include "host/bake/cameras.h"
#include "host/job/dataset/normalise.h"
#include "host/python/forked_gpu.h"
#include "host/render/aov_table.h"
#include "host/render/render_buffers.h"
#include "host/system/pages.h"
#include "host/system/usage_error.h"

namespace cutrace::python {
namespace {

/// The render buffers take up to 96 bytes for a pixel, so a long list of views is rendered in batches of this size.
constexpr std::size_t batch_pixels = std::size_t{1} << 22;

std::size_t pixels_of(const FilmSettings& film) { return std::size_t{1} * film.width * film.height; }

double time_of(const Request& request, std::size_t view) {
  return request.times.empty() ? 0 : request.times[request.times.size() > 1 ? view : 0];
}

/// Refuses a wrong size or camera before anything is built or allocated.
void check_request(const Request& request) {
  trace_settings(request.film, request.options);
  try {
    bake_views(request.views, 1, glm::dvec3(0));
  } catch (const Error& error) {
    throw UsageError(error.what());
  }
}

/// Gives the request a view for each picture, in the scene's axes. It leaves none only where the scene's own camera
/// serves as it is, since that camera may move while the shutter is open.
void settle_views(HeldScene& held, Request& request) {
  std::vector<View>& views = request.views;
  const std::size_t count = request.view_count();
  if (!views.empty()) {
    for (View& view : views) {
      // Tile culling needs the very camera that is traced, which has no scale and no shear.
      view.to_world = rigid_camera(held.z_up() ? to_y_up(view.to_world) : view.to_world);
    }
    views.resize(count, View(views.front()));
  } else if (const std::optional<Camera> reframed = held.reframed_camera_for(request.film);
             reframed || (count > 1 && held.scene().animation.shutter == 0)) {
    for (std::size_t i = 0; i < count; ++i)
      views.push_back(view_at(held.scene(), reframed.value_or(held.scene().camera), time_of(request, i)));
  }
  for (std::uint64_t stream = 0; View & view : views) view.stream = stream++;
}

/// Returns how many views from `first` on can be traced together, which they can at one time.
std::size_t batch_size(const Request& request, std::size_t first) {
  const std::size_t most = std::min(request.view_count() - first, batch_pixels / pixels_of(request.film));
  std::size_t count = 1;
  while (!request.views.empty() && count < most && time_of(request, first + count) == time_of(request, first)) ++count;
  return count;
}

/// Finding the empty tiles costs about as much as one ray for each triangle, and a few thousand for each view.
bool culling_pays(const Request& request, const Scene& scene, std::size_t views) {
  const auto has_lens = [](const View& view) { return view.aperture > 0; };
  if (!request.options.transparent || request.views.empty() || scene.animation.shutter > 0 ||
      std::ranges::any_of(request.views, has_lens)) {
    return false;
  }
  const double rays = static_cast<double>(pixels_of(request.film)) * request.film.spp;
  return rays >= 16'384 && rays * views >= 4.0 * count_figures(scene).triangles;
}

}  // namespace

BatchRenderer::BatchRenderer(const std::string& device, int threads, std::size_t budget_bytes) {
  let_heap_keep_memory();
  using Limit = tbb::global_control;
  const auto limit = threads > 0 ? std::make_shared<Limit>(Limit::max_allowed_parallelism, threads) : nullptr;
  const Devices devices = open_devices_after_forks(device);
  state_ = std::make_unique<State>(State{limit, devices, {devices, budget_bytes}, {devices, {}, {}}});
}

BatchRenderer::~BatchRenderer() {
  if (gpu() && fork_depth() != fork_depth_) abandon(std::move(state_));
}

std::shared_ptr<Device> BatchRenderer::gpu() const {
  const std::shared_ptr<Device>& first = state_->devices.all.front();
  return first->traits().gpu >= 0 ? first : nullptr;
}

std::size_t BatchRenderer::cached_bytes() {
  const std::scoped_lock lock(mutex_);
  return state_->scenes.bytes();
}

Results BatchRenderer::allocate_results(const Request& request) const {
  const std::size_t pixels = pixels_of(request.film) * request.view_count();
  Results results;
  const auto add = [&](std::string_view name, std::size_t pixel_bytes) {
    results.emplace(name, std::make_shared<ResultBuffer>(gpu(), pixels * pixel_bytes));
  };
  if (request.color) add("color", sizeof(glm::vec4));
  if (request.image) add("image", sizeof(glm::u8vec4));
  for (const AovKind& kind : aov_kinds) {
    if (request.options.aovs.*kind.wanted) add(kind.name, kind.channels() * sizeof(float));
  }
  return results;
}

void BatchRenderer::resolve(const Request& request, std::size_t first, std::size_t count, bool z_up, Results& results) {
  const auto offset_of = [&](const ResultBuffer& buffer, std::size_t view) {
    return buffer.size() / request.view_count() * view;
  };
  const auto start_of = [&](std::string_view name) -> void* {
    const auto found = results.find(std::string(name));
    return found != results.end() ? found->second->data() + offset_of(*found->second, first) : nullptr;
  };
  ResolveTarget target{.color = static_cast<glm::vec4*>(start_of("color")),
                       .image = static_cast<glm::u8vec4*>(start_of("image")),
                       .on_device = gpu() != nullptr,
                       .z_up = z_up};
  for (std::size_t i = 0; i < aov_kinds.size(); ++i) target.planes.at(i) = start_of(aov_kinds.at(i).name);
  state_->context.resolve(target);
  if (!request.options.denoise) return;

  Picture picture;
  for (std::size_t view = 0; view < count; ++view) {
    state_->context.resolve(picture, static_cast<int>(view));
    state_->denoiser->denoise(picture);
    const auto write = [&](const std::string& name, const auto& pixels) {
      ResultBuffer& buffer = *results.at(name);
      buffer.write(offset_of(buffer, first + view), std::as_bytes(std::span(pixels)));
    };
    if (request.color) write("color", picture.color.pixels);
    if (request.image) write("image", to_bitmap(picture).pixels);
  }
}

std::optional<Results> BatchRenderer::render(const std::shared_ptr<HeldScene>& held, Request request) {
  if (gpu()) refuse_gpu_after_fork(fork_depth_);
  check_request(request);
  settle_views(*held, request);
  const std::scoped_lock lock(mutex_);
  const auto scene_lock = held->lock();
  // The denoiser is first, so that a missing library is told before a long render.
  if (request.options.denoise && !state_->denoiser)
    state_->denoiser = std::make_unique<Denoiser>(state_->devices.all.front()->traits().gpu);
  Results results = allocate_results(request);

  RenderContext& context = state_->context;
  const auto progress_of_all = std::exchange(request.options.progress, nullptr);
  context.set_settings(request.film, request.options);
  state_->scenes.show(held, time_of(request, 0), culling_pays(request, held->scene(), batch_size(request, 0)), context);
  const std::size_t total = request.view_count();
  const std::span<const ViewLighting> lightings = request.lightings;
  for (std::size_t first = 0, count = 0; first < total; first += count) {
    count = batch_size(request, first);
    if (first > 0) context.set_time(time_of(request, first));
    const bool culls = culling_pays(request, held->scene(), count);
    state_->scenes.cull_tiles_at(culls ? std::optional(time_of(request, first)) : std::nullopt);
    context.set_cameras(request.views.empty() ? std::span<const View>()
                                              : std::span(request.views).subspan(first, count));
    if (lightings.size() == 1) {
      context.set_lighting(lightings.front());
    } else {
      context.set_lighting(lightings.empty() ? lightings : lightings.subspan(first, count));
    }
    const auto progress = [&](double fraction) {
      return progress_of_all((static_cast<double>(first) + fraction * count) / total);
    };
    if (!context.render({.spp = request.film.spp, .progress = progress})) return std::nullopt;
    resolve(request, first, count, held->z_up(), results);
  }
  return results;
}

}  // namespace cutrace::python
