#include "host/cli/dataset_options.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <iostream>

#include "host/cli/console.h"
#include "host/cli/dataset_presets.h"
#include "host/cli/shared_options.h"
#include "host/image/formats.h"
#include "host/import/words.h"
#include "host/job/dataset/camera_file.h"
#include "host/job/dataset/model_plan.h"
#include "host/render/render_buffers.h"
#include "host/system/fail.h"
#include "host/system/usage_error.h"

namespace cutrace {
namespace {

OptionGroup planned_view_options() {
  return {
      "Cameras",
      {{"views", "N", "Views of each model (default: 24)"},
       {"layout", "sphere|ring|random|axes|hammersley",
        "Spread evenly over the sphere (default), around a ring, each drawn alone, on the six axes, or as in TRELLIS"},
       {"elevation", "DEGREES[:DEGREES]", "The band of the sphere (default: all), or the ring's height (default: 20)"},
       {"distance", "LENGTH[:LENGTH]", "From the centre; the model's longest side is 1 (default: all is in view)"},
       {"fov", "DEGREES[:DEGREES]", "The vertical field of view (default: 40)"},
       {"ortho-height", "LENGTH", "Orthographic views that are this high"},
       {"random-turn", "", "Turn each model's cameras about the vertical by an angle of its own"}}};
}

/// Reads the options that a data set stores. What is not given stays as it is.
void read_lasting_options(const Arguments& arguments, DatasetJob& job) {
  job.film = read_film(arguments).applied_to(job.film);
  if (arguments.has("seed")) job.render.seed = read_render_options(arguments).seed;
  if (const auto format = arguments.choice<std::size_t>("format"))
    job.ending = std::array{".png", ".jpg", ".exr"}.at(*format);
  job.setup.fbx_axes = arguments.choice<FbxAxes>("fbx-axes").value_or(job.setup.fbx_axes);
  job.setup.two_sided |= arguments.has("two-sided");
  job.setup.file_lights |= arguments.has("file-lights");
  job.setup.pose = arguments.choice<ModelPose>("pose").value_or(job.setup.pose);
  ViewPlan& views = job.views;
  views.count = arguments.number("views", 1, most_views).value_or(views.count);
  views.layout = arguments.choice<ViewLayout>("layout").value_or(views.layout);
  views.fov = arguments.range<Interval>("fov", 0.01, 179.0).value_or(views.fov);
}

/// The word by which one of an option's choices is given.
template <class Enum>
std::string word_for(std::string_view name, Enum choice) {
  std::string_view choices;
  for (const OptionGroup& group : dataset_options()) {
    const auto option = std::ranges::find(group.options, name, &Option::name);
    if (option != group.options.end()) choices = option->value;
  }
  return std::string(split_at(choices, "|").at(static_cast<std::size_t>(choice)));
}

/// This release's defaults for the options that a data set stores.
OptionValues lasting_defaults() {
  const DatasetJob job;
  const FilmSettings& film = job.film;
  return {{"size", fmt::format("{}x{}", film.width, film.height)},
          {"spp", fmt::format("{}", film.spp)},
          {"max-bounces", fmt::format("{}", film.max_bounces)},
          {"filter", word_for("filter", film.filter)},
          {"exposure", fmt::format("{}", film.exposure)},
          {"tonemap", word_for("tonemap", film.tonemap)},
          {"seed", fmt::format("{}", job.render.seed)},
          {"views", fmt::format("{}", job.views.count)},
          {"layout", word_for("layout", job.views.layout)},
          {"fov", fmt::format("{}:{}", job.views.fov.least, job.views.fov.most)},
          {"format", job.ending.substr(1)},
          {"fbx-axes", word_for("fbx-axes", job.setup.fbx_axes)},
          {"two-sided", fmt::format("{}", job.setup.two_sided)},
          {"file-lights", fmt::format("{}", job.setup.file_lights)},
          {"pose", word_for("pose", job.setup.pose)}};
}

void apply_stored_options(const OptionValues& options, const Command& command, DatasetJob& job) {
  std::vector<std::string> texts;
  texts.reserve(options.size());
  std::vector<const char*> words{"cutrace"};
  words.reserve(options.size() + 1);
  for (const auto& [name, value] : options) {
    if (value == "false") continue;
    words.push_back(texts.emplace_back(value == "true" ? "--" + name : fmt::format("--{}={}", name, value)).c_str());
  }
  const Commands commands{command};
  read_lasting_options(Arguments(words, commands), job);
}

void read_views(const Arguments& arguments, DatasetJob& job) {
  ViewPlan& views = job.views;
  const bool asked = arguments.has("ask-plans");
  if (!arguments.has("cameras") && !asked) {
    views.elevation = arguments.range<Interval>("elevation", -90.0, 90.0);
    views.distance = arguments.range<Interval>("distance", 1e-3, 1e4);
    views.random_turn = arguments.has("random-turn");
    views.ortho_height = arguments.number("ortho-height", 1e-6, 1e6);
    if (views.ortho_height && arguments.has("fov")) fail_usage("give --fov or --ortho-height, not both");
    return;
  }
  for (const Option& option : planned_view_options().options) {
    if (arguments.has(option.name))
      fail_usage("give {} or --{}, not both", asked ? "a plan" : "--cameras", option.name);
  }
  if (asked) {
    if (arguments.has("cameras")) fail_usage("give a plan or --cameras, not both");
    job.planner = std::bind_front(&PlanAsker::plan_for, std::make_shared<PlanAsker>(print_result, std::cin));
    return;
  }
  CameraFile cameras = read_cameras(*arguments.text("cameras"));
  views.count = static_cast<int>(cameras.viewpoints.size());
  views.given = std::move(cameras.viewpoints);
  job.film = FilmOverrides{.size = cameras.size}.applied_to(job.film);
}

void settle_view_count(const Arguments& arguments, ViewPlan& views) {
  if (views.layout != ViewLayout::axes || !views.given.empty()) return;
  if (arguments.has("elevation") || (arguments.has("views") && views.count != axis_views))
    fail_usage("--layout axes has six views, and takes no other --views and no --elevation");
  views.count = axis_views;
}

void read_times(const Arguments& arguments, DatasetJob& job) {
  ViewPlan& views = job.views;
  views.time = arguments.number("time", 0.0, 1e9);
  views.animate = arguments.has("animate");
  if (views.time && views.animate) fail_usage("give --time or --animate, not both");
  const bool chosen = views.time || views.animate;
  const bool at_rest = job.setup.pose == ModelPose::rest;
  if (at_rest && (chosen || job.setup.clip))
    fail_usage("--time, --animate and --clip need --pose clip, but the option or the data set has --pose rest");
  // The cameras' own times then mean nothing, and so must not count among the settings.
  for (Viewpoint& view : views.given) view.time = chosen || at_rest ? 0 : view.time;
}

LightingPlan read_lighting(const Arguments& arguments, const SkyLibrary::Warn& warn) {
  LightingPlan plan{arguments.choice<LightingKind>("lighting").value_or(LightingKind::studio),
                    std::make_shared<SkyLibrary>(read_environment(arguments), warn), read_environment_rotate(arguments),
                    arguments.number("lightings", 1, most_views).value_or(1)};
  if (plan.draws > 1 && !plan.varies())
    fail_usage("--lightings needs light that can be drawn: --lighting random, a sky image or a folder of them");
  return plan;
}

void read_up_axes(const Arguments& arguments, ModelSetup& setup) {
  if (!arguments.has("up")) return;
  const std::vector<std::string_view> axes = split_at(up_option.value, "|");
  for (const std::string_view item : split_at(arguments.all("up").back(), ",")) {
    const std::vector<std::string_view> parts = split_at(item, "=");
    const auto axis = std::ranges::find(axes, lower_case(parts.back().substr(parts.back().starts_with('+') ? 1 : 0)));
    const std::optional<std::size_t> format = model_format(parts[0].substr(parts[0].starts_with('.') ? 1 : 0));
    if (axis == axes.end() || parts.size() > (format ? 2 : 1)) {
      arguments.refuse("up", fmt::format("one of {}, or a list such as stl=z,ply=z for the formats {}",
                                         fmt::join(axes, ", "), fmt::join(model_formats, ", ")));
    }
    (format ? setup.up_by_format[*format] : setup.up) = static_cast<UpAxis>(axis - axes.begin());
  }
}

ModelSetup read_model_setup(const Arguments& arguments) {
  ModelSetup setup{.root = read_root(arguments),
                   .mesh = arguments.has("mesh"),
                   .variant = arguments.text("variant"),
                   .clip = arguments.text("clip")};
  read_up_axes(arguments, setup);
  return setup;
}

LoadLimits read_load_limits(const Arguments& arguments) {
  const LoadLimits defaults;
  const double half_of_memory = 0.5e-9 * static_cast<double>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  return {arguments.number("load-timeout", 0.01, 1e9).value_or(defaults.seconds),
          arguments.number("load-memory", 0.001, 1e6).value_or(std::min(defaults.gigabytes, half_of_memory))};
}

std::filesystem::path read_folder(const Arguments& arguments) {
  if (!arguments.has("output")) fail_usage("name the data set's folder with -o DIR");
  return *arguments.text("output");
}

}  // namespace

Shard read_shard(const Arguments& arguments) {
  const glm::ivec2 shard = arguments.numbers<2>("shard", "/", 0, 1'000'000).value_or(glm::ivec2(0, 1));
  if (shard[0] >= shard[1]) arguments.refuse("shard", "I/N with I from 0 to N - 1");
  return {shard[0], shard[1]};
}

std::vector<OptionGroup> dataset_options() {
  const OptionGroup models{
      "Models",
      {{"list", "FILE", "More models or folders, one on a line"},
       {"shard", "I/N", "Take every Nth model, from the Ith; I counts from 0"},
       {"up", "AXIS|FORMAT=AXIS,...",
        "The models' upward axis, such as z, -y or stl=z,ply=z (default: what the file says, or y)"},
       {"fbx-axes", "both|up", "Turn an FBX model by its up and front axes (default), or by its up axis alone"},
       variant_option,
       clip_option,
       two_sided_option,
       {"pose", "clip|rest", "Pose skins and morphs by the animation (default), or leave them as the file stores them"},
       root_option,
       {"load-timeout", "SECONDS", "Fail a model that takes longer to read and index (default: 300)"},
       {"load-memory", "GB", "Fail one that needs more memory for that (default: 16, or half of the machine's)"}}};
  const OptionGroup output{
      "Output",
      {{"output", "DIR", "The data set: a folder for each model, and report.jsonl", 'o'},
       preset_option,
       {"replace", "", "Render again the models that were finished with other settings"},
       {"format", "png|jpg|exr", "Of the views (default: png); jpg needs --background"},
       {"mesh", "", "Also write the normalised triangles as mesh.ply"},
       {"splits", "TRAIN:VAL:TEST", "Deal the cameras in this ratio to transforms_train.json, _val and _test"},
       {"camera-files", "", "Also write each camera as 000.npy: world to camera, 3x4"},
       {"transparent", "", "The camera does not see the environment, as always in a data set"},
       background_option,
       aov_option,
       aov_format_option,
       depth_unit_option,
       half_option,
       {"stats", "FILE", "Write the counts, the times and the share for which GPUs were busy as JSON"}}};
  OptionGroup cameras = planned_view_options();
  cameras.options.push_back({"cameras", "FILE", "Those of a transforms.json, in place of all the above"});
  cameras.options.push_back(
      {"ask-plans", "", "Ask on standard output for each model's own cameras, as Python's `plan` does"});
  const OptionGroup lighting{"Lighting",
                             {{"lighting", "studio|random|trellis|zero123",
                               "The studio (default), lamps drawn for each view, or the lamps of that pipeline"},
                              {"environment", "FILE|DIR|NUMBER",
                               "An .hdr or .exr sky, a folder from which each view draws one, or a constant radiance"},
                              environment_rotate_option,
                              {"lightings", "K", "Render each camera under K draws of the lighting"},
                              {"file-lights", "", "Keep a model's own lamps"}}};
  const OptionGroup time{"Time",
                         {{"time", "SECONDS", "The pose of every view (default: 0)"},
                          {"animate", "", "Spread the views evenly over each model's clip"}}};
  OptionGroup film = film_options();
  film.title = "Film (default: 512x512, 64 samples)";
  return {models, output, cameras, lighting, time, film, sampling_options()};
}

StoredOptions read_dataset_options(const Arguments& arguments) {
  StoredOptions stored = read_stored_options(read_folder(arguments), lasting_defaults());
  if (stored.begun && !arguments.has("replace")) return stored;
  stored.options = stored.defaults;
  for (auto& [name, value] : stored.options) {
    if (const std::optional<std::string> given = arguments.text(name)) value = given->empty() ? "true" : *given;
  }
  return stored;
}

DatasetJob read_dataset_job(const Arguments& arguments, const StoredOptions& stored, const SkyLibrary::Warn& warn) {
  DatasetJob job{.folder = read_folder(arguments),
                 .render = read_render_options(arguments),
                 .save = read_save_options(arguments),
                 .splits = arguments.numbers<3>("splits", ":,", 0, most_views),
                 .camera_files = arguments.has("camera-files"),
                 .setup = read_model_setup(arguments),
                 .limits = read_load_limits(arguments),
                 .replace = arguments.has("replace"),
                 .stored_format = stored.format};
  job.render.transparent = true;
  job.render.backdrop.reset();  // Alpha is the model's mask, so glass keeps all of it.
  apply_stored_options(stored.options, arguments.command(), job);
  job.save.mark = false;  // No plain render may take a view for its own earlier picture.
  read_views(arguments, job);
  read_lasting_options(arguments, job);
  read_times(arguments, job);
  settle_view_count(arguments, job.views);
  job.lighting = read_lighting(arguments, warn);
  if (job.splits == glm::ivec3(0)) fail_usage("--splits needs a part that is not 0");
  check_views(job, job.views);
  const Region region = trace_settings(job.film, job.render).layout.region;
  check_format(job.view_name(0), region.width, region.height, !job.save.background);
  return job;
}

std::vector<ModelEntry> read_dataset_models(const Arguments& arguments) {
  std::vector<ModelOperand> operands;
  for (const std::filesystem::path& path : arguments.operands()) operands.push_back({path});
  if (operands.empty() && !arguments.has("list")) fail_usage("name models, folders of them, or a --list");
  for (const std::string& list : arguments.all("list"))
    std::ranges::move(read_model_list(list), std::back_inserter(operands));
  std::vector<ModelEntry> models = list_models(operands);
  if (models.empty()) {
    fail("{}: there is no .obj, .gltf, .glb, .ply, .stl, .fbx or .dae file in it",
         operands.empty() ? *arguments.text("list") : operands.front().path.string());
  }
  return models;
}

}  // namespace cutrace
