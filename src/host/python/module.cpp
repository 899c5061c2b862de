// The native half of the Python package. python/cutrace/_core.pyi describes it, and the package checks the arguments.
#include <nanobind/ndarray.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "host/image/encoders.h"
#include "host/import/scene_file/arrays.h"
#include "host/import/scene_file/scene_file.h"
#include "host/job/dataset/normalise.h"
#include "host/python/batch_renderer.h"
#include "host/render/aov_table.h"
#include "host/system/fingerprint.h"
#include "host/system/usage_error.h"

namespace cutrace::python {
namespace {

using namespace nb::literals;
using std::filesystem::path;

using HostArray = nb::ndarray<nb::ro, nb::c_contig, nb::device::cpu>;
using NamedArrays = std::map<std::string, HostArray>;
using Matrices = nb::ndarray<const double, nb::shape<-1, 4, 4>, nb::c_contig, nb::device::cpu>;
using Lenses = std::map<std::string, nb::ndarray<const double, nb::ndim<1>, nb::device::cpu>>;
using Pixels = nb::ndarray<const float, nb::shape<-1, -1, 4>, nb::c_contig, nb::device::cpu>;

/// Python's object owns one of these, since renderers must know when the last reference to a scene has gone.
struct SceneHandle {
  std::shared_ptr<HeldScene> held;
};

template <class Work>
auto without_gil(const Work& work) {
  const NativeCall call;
  return work();
}

/// A file's name in a message need not be UTF-8.
nb::object decoded(const std::string& text) {
  return nb::steal(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "backslashreplace"));
}

nb::list decoded_lines(const std::vector<std::string>& lines) {
  nb::list list;
  for (const std::string& line : lines) list.append(decoded(line));
  return list;
}

template <class... Numbers>
void set_values(std::variant<std::span<const Numbers>...>& values, const HostArray& array) {
  const auto take = [&]<class Number>(Number) {
    if (array.dtype() == nb::dtype<Number>())
      values = std::span(static_cast<const Number*>(array.data()), array.size());
    return array.dtype() == nb::dtype<Number>();
  };
  if (!(take(Numbers()) || ...)) throw nb::type_error("the scene's reader does not take arrays of this type");
}

/// Calls `read(source)` without the GIL, for a text and the arrays that it names.
template <class Read>
auto read_text(const std::string& name, const nb::bytes& text, const NamedArrays& named, const Read& read) {
  scene_file::Arrays arrays;
  for (const auto& [key, array] : named) {
    arrays[key].shape.assign(array.shape_ptr(), array.shape_ptr() + array.ndim());
    set_values(arrays[key].values, array);
  }
  const scene_file::Source source{name, {text.c_str(), text.size()}, &arrays};
  return without_gil([&] { return read(source); });
}

SceneHandle read_keys(const nb::bytes& text, const NamedArrays& arrays, const path& folder) {
  return {read_text("<scene>", text, arrays, [&](const scene_file::Source& source) {
    return std::make_shared<HeldScene>(parse_scene_source(source, folder), HeldScene::Origin::scene_file);
  })};
}

SceneHandle load_file(const path& file, bool normalize, std::optional<int> up, std::optional<std::string> clip,
                      std::optional<std::string> variant, bool two_sided, const std::optional<path>& root) {
  Staging staging{
      .root = root.value_or(""), .clip = std::move(clip), .variant = std::move(variant), .two_sided = two_sided};
  if (up) staging.up = static_cast<UpAxis>(*up);
  return {without_gil([&] { return HeldScene::load(file, staging, normalize); })};
}

void bind_scenes(nb::module_& module) {
  nb::class_<SceneHandle>(module, "Scene")
      .def_prop_rw(
          "warnings", [](SceneHandle& self) { return decoded_lines(self.held->warnings()); },
          [](SceneHandle& self, std::vector<std::string> lines) { self.held->warnings() = std::move(lines); })
      .def_prop_ro("duration", [](SceneHandle& self) { return self.held->scene().animation.duration; })
      .def_prop_ro("triangles",
                   [](SceneHandle& self) {
                     return without_gil([&] {
                       const auto lock = self.held->lock();
                       return count_figures(self.held->scene()).triangles;
                     });
                   })
      .def_prop_ro("size",
                   [](SceneHandle& self) {
                     const FilmSettings& film = self.held->scene().film;
                     return std::pair(film.width, film.height);
                   })
      .def("move_vertices",
           [](SceneHandle& self, const std::string& name, const nb::bytes& text, const NamedArrays& arrays) {
             return read_text("<" + name + ">", text, arrays, [&](const scene_file::Source& source) {
               return self.held->move_vertices(name, parse_mesh(source));
             });
           });
  module.def("read_scene", read_keys);
  module.def("load_scene", load_file, "file"_a, "normalize"_a, "up"_a.none(), "clip"_a.none(), "variant"_a.none(),
             "two_sided"_a, "root"_a.none());

  nb::class_<PreparedSky>(module, "Sky").def_prop_ro("bytes", &PreparedSky::bytes);
  module.def("read_sky", [](const nb::bytes& text, const NamedArrays& arrays, const path& folder) {
    const auto [sky, warnings] = read_text("<environment>", text, arrays, [&](const scene_file::Source& source) {
      Scene scene = parse_scene_source(source, folder);
      return std::pair(PreparedSky(scene.environment), std::move(scene.warnings));
    });
    return std::pair(sky, decoded_lines(warnings));
  });
  module.def("fingerprint", [](const HostArray& array) {
    return without_gil(
        [&] { return Fingerprint().add_bytes({static_cast<const char*>(array.data()), array.nbytes()}).value(); });
  });
}

auto lend(nb::pointer_and_handle<ResultBuffer> buffer, std::size_t offset, const std::vector<std::size_t>& shape,
          const std::string& type) {
  buffer.p->require_reach();
  const auto dtype = type == "uint8"   ? nb::dtype<std::uint8_t>()
                     : type == "int32" ? nb::dtype<int>()
                                       : nb::dtype<float>();
  const int gpu = buffer.p->gpu();
  return nb::ndarray<nb::array_api>(buffer.p->data() + offset, shape.size(), shape.data(), buffer.h, nullptr, dtype,
                                    gpu < 0 ? nb::device::cpu::value : nb::device::cuda::value, std::max(gpu, 0));
}

nb::bytes png_of(const Pixels& pixels, bool tone_map) {
  const auto* first = reinterpret_cast<const glm::vec4*>(pixels.data());
  const std::string png = without_gil([&] {
    Image color{
        static_cast<int>(pixels.shape(1)), static_cast<int>(pixels.shape(0)), {first, first + pixels.size() / 4}};
    return encode_png({std::move(color), true, 0, tone_map ? Tonemap::neutral : Tonemap::none}, {});
  });
  return nb::bytes(png.data(), png.size());
}

void bind_results(nb::module_& module) {
  nb::class_<ResultBuffer>(module, "Buffer")
      .def_prop_ro("gpu", &ResultBuffer::gpu)
      .def("lend", lend)
      .def("copy_to_host", &ResultBuffer::copy_to_host, nb::call_guard<NativeCall>());
  module.def("encode_png", png_of, "pixels"_a, "tone_map"_a);

  nb::dict passes;
  passes["color"] = nb::make_tuple(4, "float32");
  passes["image"] = nb::make_tuple(4, "uint8");
  for (const AovKind& kind : aov_kinds)
    passes[decoded(std::string(kind.name))] =
        nb::make_tuple(kind.channels(), kind.quantity == AovQuantity::integer ? "int32" : "float32");
  module.attr("PASSES") = passes;
}

std::vector<View> views_of(const Matrices& matrices, const Lenses& lenses) {
  std::vector<View> views(matrices.shape(0));
  for (std::size_t i = 0; i < views.size(); ++i) {
    for (int k = 0; k < 16; ++k) views[i].to_world[k % 4][k / 4] = matrices(i, k / 4, k % 4);
  }
  const auto read = [&](const std::string& name, const auto& member_of) {
    const auto column = lenses.find(name);
    for (std::size_t i = 0; column != lenses.end() && i < views.size(); ++i)
      std::invoke(member_of, views[i]) = column->second(i);
  };
  read("fov", &View::fov);
  read("height", &View::height);
  read("aperture", &View::aperture);
  read("focus_distance", &View::focus_distance);
  read("pixel_aspect", &View::pixel_aspect);
  read("shift_x", [](View& view) -> double& { return view.shift.x; });
  read("shift_y", [](View& view) -> double& { return view.shift.y; });
  return views;
}

/// `film` holds those keys of a scene file's "film" that the call changes, as text.
Results render_views(BatchRenderer& renderer, const SceneHandle& scene,
                     const std::optional<std::pair<Matrices, Lenses>>& cameras, const std::string& film,
                     std::uint64_t seed, std::vector<double> times,
                     const std::vector<std::pair<PreparedSky, double>>& skies, bool transparent,
                     const std::vector<std::string>& passes, bool denoise, bool plain, nb::handle progress) {
  const auto wanted = [&](std::string_view name) { return std::ranges::find(passes, name) != passes.end(); };
  Request request{.options = {.seed = seed,
                              .transparent = transparent,
                              .denoise = denoise,
                              .sampling = plain ? Sampling::plain : Sampling::automatic},
                  .times = std::move(times),
                  .color = wanted("color"),
                  .image = wanted("image")};
  try {
    request.film = parse_film({"<arguments>", film}, scene.held->scene().film);
  } catch (const Error& error) {
    throw UsageError(error.what());
  }
  // A model that is placed as in a data set has its mask for alpha, glass included.
  if (transparent && !scene.held->z_up()) request.options.backdrop = glm::vec3(1);
  if (cameras) request.views = views_of(cameras->first, cameras->second);
  for (const auto& [sky, rotate] : skies) request.lightings.push_back({sky, rotate});
  for (const AovKind& kind : aov_kinds) request.options.aovs.*kind.wanted = wanted(kind.name);

  NativeCall call;
  request.options.progress = [&](double fraction) { return call.go_on(progress, fraction); };
  std::optional<Results> results = renderer.render(scene.held, std::move(request));
  if (!results) call.throw_interruption();
  return std::move(*results);
}

void bind_renderer(nb::module_& module) {
  nb::class_<BatchRenderer>(module, "Renderer")
      .def(nb::init<const std::string&, int, std::size_t>(), nb::call_guard<NativeCall>())
      .def_prop_ro("device", [](BatchRenderer& self) { return self.devices().ids(); })
      .def_prop_ro("device_name", [](BatchRenderer& self) { return self.devices().names(); })
      .def_prop_ro("warnings", [](BatchRenderer& self) { return decoded_lines(self.devices().warnings); })
      .def("cached_bytes", &BatchRenderer::cached_bytes, nb::call_guard<NativeCall>())
      .def("render", render_views, "scene"_a, "cameras"_a.none(), "film"_a, "seed"_a, "times"_a, "skies"_a,
           "transparent"_a, "passes"_a, "denoise"_a, "plain"_a, "progress"_a.none());
}

void bind_errors(nb::module_& module) {
  const char* const about = "Bad input or a failed operation. The message names the file, the place and the cause.";
  PyObject* const type = PyErr_NewExceptionWithDoc("cutrace.Error", about, PyExc_RuntimeError, nullptr);
  module.attr("Error") = nb::handle(type);
  const auto translate = [](const std::exception_ptr& thrown, void* error_type) {
    try {
      std::rethrow_exception(thrown);
    } catch (const UsageError& error) {
      PyErr_SetObject(PyExc_ValueError, decoded(error.what()).ptr());
    } catch (const Error& error) {
      PyErr_SetObject(static_cast<PyObject*>(error_type), decoded(error.what()).ptr());
    } catch (const std::filesystem::filesystem_error& error) {
      PyErr_SetObject(static_cast<PyObject*>(error_type), decoded(error.what()).ptr());
    }
  };
  nb::register_exception_translator(translate, type);
}

void bind_all(nb::module_& module) {
  // Daemon threads and other libraries' tensors may hold objects to the very end, which is no leak.
  nb::set_leak_warnings(false);
  module.attr("__version__") = CUTRACE_VERSION;
  bind_errors(module);
  bind_scenes(module);
  bind_results(module);
  bind_renderer(module);
  nb::module_::import_("os").attr("register_at_fork")("before"_a = nb::cpp_function(before_fork),
                                                      "after_in_parent"_a = nb::cpp_function(after_fork_in_parent),
                                                      "after_in_child"_a = nb::cpp_function(after_fork_in_child));
  nb::module_::import_("atexit").attr("register")(nb::cpp_function(before_exit));
}

}  // namespace
}  // namespace cutrace::python

NB_MODULE(_core, module) { cutrace::python::bind_all(module); }  // NOLINT: the macro's own code is nanobind's
