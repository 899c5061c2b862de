#include "host/cli/dataset_options.h"

#include <unistd.h>

#include <algorithm>
#include <array>

#include "host/cli/shared_options.h"
#include "host/image/formats.h"
#include "host/job/dataset/transforms_file.h"
#include "host/render/render_buffers.h"
#include "host/system/fail.h"
#include "host/system/usage_error.h"

namespace cutrace {
namespace {

OptionGroup planned_view_options() {
  return {
      "Cameras",
      {{"views", "N", "Views of each model (default: 24)"},
       {"layout", "sphere|ring", "Spread evenly over the sphere (default), or around a ring"},
       {"elevation", "DEGREES[:DEGREES]", "The band of the sphere (default: all), or the ring's height (default: 20)"},
       {"distance", "LENGTH[:LENGTH]", "From the centre; the model's longest side is 1 (default: all is in view)"},
       {"fov", "DEGREES[:DEGREES]", "The vertical field of view (default: 40)"},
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
  if (!arguments.has("cameras")) {
    views.elevation = arguments.range<Interval>("elevation", -90.0, 90.0);
    views.distance = arguments.range<Interval>("distance", 1e-3, 1e4);
    views.random_turn = arguments.has("random-turn");
    return;
  }
  for (const Option& option : planned_view_options().options) {
    if (arguments.has(option.name)) fail_usage("give --cameras or --{}, not both", option.name);
  }
  CameraFile cameras = read_cameras(*arguments.text("cameras"));
  views.count = static_cast<int>(cameras.viewpoints.size());
  views.given = std::move(cameras.viewpoints);
  job.film = FilmOverrides{.size = cameras.size}.applied_to(job.film);
}

ModelSetup read_model_setup(const Arguments& arguments) {
  ModelSetup setup{
      .up = arguments.choice<UpAxis>("up"), .environment = read_environment(arguments), .mesh = arguments.has("mesh")};
  setup.root = read_root(arguments);
  setup.variant = arguments.text("variant");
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
       up_option,
       {"fbx-axes", "both|up", "Turn an FBX model by its up and front axes (default), or by its up axis alone"},
       variant_option,
       two_sided_option,
       {"pose", "clip|rest", "Pose skins and morphs by the animation (default), or leave them as the file stores them"},
       root_option,
       {"load-timeout", "SECONDS", "Fail a model that takes longer to read and index (default: 300)"},
       {"load-memory", "GB", "Fail one that needs more memory for that (default: 16, or half of the machine's)"}}};
  const OptionGroup output{
      "Output",
      {{"output", "DIR", "The data set: a folder for each model, and report.jsonl", 'o'},
       {"replace", "", "Render again the models that were finished with other settings"},
       {"format", "png|jpg|exr", "Of the views (default: png); jpg needs --background"},
       {"mesh", "", "Also write the normalised triangles as mesh.ply"},
       environment_option,
       {"transparent", "", "The camera does not see the environment, as always in a data set"},
       background_option,
       aov_option,
       half_option,
       {"stats", "FILE", "Write the counts, the times and the share for which GPUs were busy as JSON"}}};
  OptionGroup cameras = planned_view_options();
  cameras.options.push_back({"cameras", "FILE", "Those of a transforms.json, in place of all the above"});
  OptionGroup film = film_options();
  film.title = "Film (default: 512x512, 64 samples)";
  return {models, output, cameras, film, sampling_options()};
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

DatasetJob read_dataset_job(const Arguments& arguments, const StoredOptions& stored) {
  DatasetJob job{.folder = read_folder(arguments),
                 .render = read_render_options(arguments),
                 .save = read_save_options(arguments),
                 .setup = read_model_setup(arguments),
                 .limits = read_load_limits(arguments),
                 .replace = arguments.has("replace")};
  job.render.transparent = true;
  apply_stored_options(stored.options, arguments.command(), job);
  job.save.mark = false;  // No plain render may take a view for its own earlier picture.
  read_views(arguments, job);
  read_lasting_options(arguments, job);
  const Region region = trace_settings(job.film, job.render).layout.region;
  check_format(job.view_name(0), region.width, region.height, !job.save.background);
  return job;
}

std::vector<ModelEntry> read_dataset_models(const Arguments& arguments) {
  std::vector<std::filesystem::path> operands = arguments.operands();
  if (operands.empty() && !arguments.has("list")) fail_usage("name models, folders of them, or a --list");
  for (const std::string& list : arguments.all("list"))
    std::ranges::move(read_model_list(list), std::back_inserter(operands));
  std::vector<ModelEntry> models = list_models(operands);
  if (models.empty()) {
    fail("{}: there is no .obj, .gltf, .glb, .ply, .stl, .fbx or .dae file in it",
         operands.empty() ? *arguments.text("list") : operands.front().string());
  }
  return models;
}

}  // namespace cutrace
