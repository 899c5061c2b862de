#include "host/render/denoiser.h"

#include <dlfcn.h>

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <mutex>
#include <string>
#include <vector>

#include "host/system/fail.h"
#include "host/system/scoped_timer.h"

namespace cutrace {
namespace {

// From the C interface of Open Image Denoise 2.
using OidnHandle = void*;
using OidnOwner = std::unique_ptr<void, void (*)(OidnHandle)>;
constexpr int oidn_cpu_device = 1;
constexpr int oidn_float3 = 3;

void* open_oidn() {
  const std::string name = "libOpenImageDenoise.so.2";
  const char* chosen = std::getenv("CUTRACE_OIDN");
  const bool is_chosen = chosen != nullptr && *chosen != 0;
  // It is never closed: its threads outlive its devices.
  if (void* library = dlopen(is_chosen ? chosen : name.c_str(), RTLD_NOW)) return library;
  const std::string cause = dlerror();
  if (const char* conda = std::getenv("CONDA_PREFIX"); conda != nullptr && !is_chosen) {
    if (void* library = dlopen((conda + ("/lib/" + name)).c_str(), RTLD_NOW)) return library;
  }
  // The packages' own copy comes last, since it runs only on the CPU.
  if (void* library = is_chosen ? nullptr : dlopen("libOpenImageDenoise_carried.so", RTLD_NOW)) return library;
  fail(
      "denoising needs Open Image Denoise 2 ({}). Get it with 'pip install cutrace_denoiser-*.whl' if cutrace came "
      "from a wheel, or with 'conda install -c conda-forge openimagedenoise', or unpack its makers' build, which also "
      "runs on GPUs, from openimagedenoise.org and set CUTRACE_OIDN to its {}",
      cause, name);
}

/// Calls `visit` with the index of each pixel that is at most three away from pixel `center`.
template <class Visit>
void for_neighbors(const Image& image, std::size_t center, const Visit& visit) {
  constexpr int radius = 3;
  const auto x = static_cast<int>(center % image.width);
  const auto y = static_cast<int>(center / image.width);
  for (int row = std::max(y - radius, 0); row <= std::min(y + radius, image.height - 1); ++row) {
    for (int column = std::max(x - radius, 0); column <= std::min(x + radius, image.width - 1); ++column)
      visit(static_cast<std::size_t>(row) * image.width + column);
  }
}

/// Marks the pixels whose alpha may be noisy: those around a partly covered one that is not on a sharp outline, which
/// has both empty and full pixels near it. The result is empty if there are none.
std::vector<bool> find_soft_alpha(const Image& image) {
  std::vector<bool> soft;
  for (std::size_t i = 0; i < image.pixels.size(); ++i) {
    if (image.pixels[i].a <= 0 || image.pixels[i].a >= 1) continue;
    bool empty = false;
    bool full = false;
    for_neighbors(image, i, [&](std::size_t near) {
      empty |= image.pixels[near].a <= 0;
      full |= image.pixels[near].a >= 1;
    });
    if (empty && full) continue;
    soft.resize(image.pixels.size());
    for_neighbors(image, i, [&](std::size_t near) { soft[near] = true; });
  }
  return soft;
}

}  // namespace

struct Denoiser::State {
  template <class Signature>
  Signature* find(const char* name) const {
    void* function = dlsym(library, name);
    if (function == nullptr) fail("the library for denoising has no {}: Open Image Denoise 2 is needed", name);
    return reinterpret_cast<Signature*>(function);
  }

  template <class Result = void, class... Args>
  Result call(const char* name, Args... args) const {
    return find<Result(Args...)>(name)(args...);
  }

  /// Returns the cause of the last failure, or null, and clears it.
  const char* take_error() const {
    const char* message = nullptr;
    if (call<int>("oidnGetDeviceError", device.get(), &message) == 0) return nullptr;
    return message != nullptr ? message : "it gave no cause";
  }

  void check() const {
    if (const char* cause = take_error()) fail("Open Image Denoise failed: {}", cause);
  }

  /// Building a filter takes longer than a small image does, so one is kept while the size stays.
  void build_filter(const Image& image) {
    if (filter && size == glm::ivec2(image.width, image.height)) return;
    filter.reset(call<OidnHandle>("oidnNewFilter", device.get(), "RT"));
    colors.reset(call<OidnHandle>("oidnNewBuffer", device.get(), image.pixels.size() * sizeof(glm::vec4)));
    guides.reset(call<OidnHandle>("oidnNewBuffer", device.get(), image.pixels.size() * sizeof(Aovs)));
    check();
    const auto attach = [&](const char* name, const OidnOwner& buffer, std::size_t offset, std::size_t stride) {
      call("oidnSetFilterImage", filter.get(), name, buffer.get(), oidn_float3, static_cast<std::size_t>(image.width),
           static_cast<std::size_t>(image.height), offset, stride, stride * image.width);
    };
    attach("color", colors, 0, sizeof(glm::vec4));
    attach("output", colors, 0, sizeof(glm::vec4));
    attach("albedo", guides, offsetof(Aovs, guide_albedo), sizeof(Aovs));
    attach("normal", guides, offsetof(Aovs, guide_normal), sizeof(Aovs));
    call("oidnSetFilterBool", filter.get(), "hdr", true);
    call("oidnCommitFilter", filter.get());
    check();
    size = {image.width, image.height};
  }

  void* library = open_oidn();
  OidnOwner device{nullptr, find<void(OidnHandle)>("oidnReleaseDevice")};
  OidnOwner colors{nullptr, find<void(OidnHandle)>("oidnReleaseBuffer")};
  OidnOwner guides{nullptr, colors.get_deleter()};
  OidnOwner filter{nullptr, find<void(OidnHandle)>("oidnReleaseFilter")};
  glm::ivec2 size{0};
  std::mutex mutex;
};

Denoiser::Denoiser(int gpu) : state_(std::make_unique<State>()) {
  State& oidn = *state_;
  // The library's default device would be GPU 0, which may be someone else's.
  const OidnHandle default_stream = nullptr;
  if (gpu >= 0) oidn.device.reset(oidn.call<OidnHandle>("oidnNewCUDADevice", &gpu, &default_stream, 1));
  if (oidn.device) oidn.call("oidnCommitDevice", oidn.device.get());
  if (oidn.take_error() == nullptr && oidn.device) return;

  oidn.device.reset(oidn.call<OidnHandle>("oidnNewDevice", oidn_cpu_device));
  oidn.check();
  oidn.call("oidnSetDeviceBool", oidn.device.get(), "setAffinity",
            false);  // Pinned threads would fight the renderer's.
  oidn.call("oidnCommitDevice", oidn.device.get());
  oidn.check();
}

Denoiser::~Denoiser() = default;

void Denoiser::denoise(Picture& picture) {
  State& oidn = *state_;
  const std::vector<bool> soft = find_soft_alpha(picture.color);
  const std::scoped_lock lock(oidn.mutex);
  const ScopedTimer timer("denoise");
  oidn.build_filter(picture.color);
  const auto copy = [&](const char* function, const OidnOwner& buffer, auto& pixels) {
    oidn.call(function, buffer.get(), std::size_t{0}, pixels.size() * sizeof(pixels[0]), pixels.data());
  };
  const auto filter = [&](auto& pixels) {
    copy("oidnWriteBuffer", oidn.colors, pixels);
    oidn.call("oidnExecuteFilter", oidn.filter.get());
    copy("oidnReadBuffer", oidn.colors, pixels);
    oidn.check();
  };
  copy("oidnWriteBuffer", oidn.guides, picture.aovs.pixels);
  filter(picture.color.pixels);
  if (!soft.empty()) {
    // The library ignores alpha, so it is filtered as a grey picture.
    std::vector<glm::vec4> grey(soft.size());
    std::ranges::transform(picture.color.pixels, grey.begin(),
                           [](const glm::vec4& pixel) { return glm::vec4(pixel.a); });
    filter(grey);
    for (std::size_t i = 0; i < soft.size(); ++i) {
      const float alpha = (grey[i].r + grey[i].g + grey[i].b) / 3;
      // What 8 bits cannot tell from empty or full becomes that again.
      if (soft[i]) picture.color.pixels[i].a = alpha < 0.002F ? 0 : (alpha > 0.998F ? 1 : alpha);
    }
  }
  // The filter lets a little colour leak past an outline.
  for (glm::vec4& pixel : picture.color.pixels) {
    if (pixel.a == 0) pixel = glm::vec4(0);
  }
}

}  // namespace cutrace
