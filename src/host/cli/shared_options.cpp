#include "host/cli/shared_options.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "host/import/image_file.h"
#include "host/import/model.h"
#include "host/render/aov_table.h"
#include "host/system/fail.h"
#include "host/system/limits.h"
#include "host/system/usage_error.h"

namespace cutrace {
namespace {

constexpr int longest_side = limits::image_side;

/// Reads white, black, #rrggbb in sRGB, or one or three linear numbers.
std::optional<glm::dvec3> parse_color(std::string_view text) {
  if (text == "white" || text == "black") return glm::dvec3(text == "white" ? 1 : 0);
  const std::vector<double> linear = parse_numbers(text, ",", 0.0, 1e18);
  if (linear.size() == 1) return glm::dvec3(linear[0]);
  if (linear.size() == 3) return glm::dvec3(linear[0], linear[1], linear[2]);
  unsigned code = 0;
  const char* end = text.data() + text.size();
  if (text.size() != 7 || text[0] != '#' || std::from_chars(text.data() + 1, end, code, 16).ptr != end)
    return std::nullopt;
  return glm::dvec3(linear_from_srgb(glm::vec4(code >> 16, code >> 8 & 255, code & 255, 255) / 255.0F));
}

AovSet read_aovs(const Arguments& arguments) {
  AovSet aovs;
  for (const std::string& list : arguments.all("aov")) {
    for (const std::string_view name : split_at(list, ",")) {
      const auto* kind = std::ranges::find(aov_kinds, name, &AovKind::name);
      if (kind == aov_kinds.end()) {
        std::vector<std::string_view> names;
        std::ranges::transform(aov_kinds, std::back_inserter(names), &AovKind::name);
        fail_usage("--aov takes some of {}, not '{}'", fmt::join(names, ", "), name);
      }
      aovs.*kind->wanted = true;
    }
  }
  return aovs;
}

bool is_transparent(const Arguments& arguments) { return arguments.has("transparent") || arguments.has("background"); }

std::optional<glm::vec3> read_background(const Arguments& arguments) {
  const std::optional<std::string> text = arguments.text("background");
  if (!text) return std::nullopt;
  const std::optional<glm::dvec3> color = parse_color(*text);
  // 128,128,128 and 808080 are meant as grey, and would come out white.
  if (!color || std::max({color->x, color->y, color->z}) > 1)
    arguments.refuse("background", "white, black, #rrggbb, or one or three linear numbers from 0 to 1");
  return color;
}

Staging read_staging(const Arguments& arguments) {
  Staging staging;
  staging.up = arguments.choice<UpAxis>("up");
  staging.view = arguments.numbers<2>("view", ",", -3600.0, 3600.0);
  if (staging.view && std::abs(staging.view->y) > 90) arguments.refuse("view", "an elevation from -90 to 90");
  staging.camera = arguments.text("camera");
  staging.clip = arguments.text("clip");
  staging.turntable = arguments.number("turntable", 0.01, 86'400.0).value_or(0);
  staging.root = read_root(arguments);
  staging.variant = arguments.text("variant");
  staging.two_sided = arguments.has("two-sided");
  staging.ortho = arguments.has("ortho");
  staging.studio = arguments.choice<Studio>("studio");
  if (staging.studio && arguments.has("environment")) fail_usage("give --studio or --environment, not both");
  staging.fov = arguments.number("fov", 0.1, 170.0);
  staging.aperture = arguments.number("aperture", 0.0, 1e18).value_or(0);
  if (staging.ortho && staging.fov) fail_usage("give --ortho or --fov, not both");
  staging.shadow_catcher = arguments.has("shadow");
  if (staging.shadow_catcher && arguments.has("no-floor")) fail_usage("give --shadow or --no-floor, not both");
  staging.floor = staging.shadow_catcher || !(arguments.has("no-floor") || is_transparent(arguments));
  for (const char* other : {"view", "ortho", "turntable", "fov", "aperture"}) {
    if (staging.camera && arguments.has(other)) fail_usage("give --camera or --{}, not both", other);
  }
  return staging;
}

/// Refuses an operand that is neither a scene nor a model, if a common mistake explains it.
void check_operands(const std::vector<std::filesystem::path>& files) {
  for (const std::filesystem::path& file : files) {
    std::error_code absent;
    if (is_directory(file, absent)) {
      fail("{}: it is a folder: name the files in it, or give it to 'cutrace dataset'", file.string());
    }
    if (is_scene_file(file) || is_model_file(file)) continue;
    if (&file != files.data()) fail_usage("{}: not a scene or a model; an output is named with -o", file.string());
    if (!file.has_extension() && !exists(file, absent)) {
      fail_usage("'{}' is neither a command nor a file; to render, name just the scene or the models", file.string());
    }
  }
}

}  // namespace

OptionGroup film_options() {
  return {"Film (in place of the scene's)",
          {{"size", "WxH", "Width and height in pixels"},
           {"spp", "N", "Samples per pixel"},
           {"max-bounces", "N", "Scattering events on a path; 1 is direct light"},
           {"filter", "box|gaussian", "The pixel filter"},
           {"exposure", "STOPS", "Brightens a PNG, JPEG or video"},
           {"tonemap", "neutral|aces|none|filmic|agx", "Their tone curve"}}};
}

FilmOverrides read_film(const Arguments& arguments) {
  return {.size = arguments.numbers<2>("size", "xX", 1, longest_side),
          .spp = arguments.number("spp", 1, 1'000'000'000),
          .max_bounces = arguments.number("max-bounces", 0, 10'000),
          .filter = arguments.choice<Filter>("filter"),
          .exposure = arguments.number("exposure", -100.0, 100.0),
          .tonemap = arguments.choice<Tonemap>("tonemap")};
}

std::optional<EnvironmentChoice> read_environment(const Arguments& arguments) {
  const std::optional<std::string> text = arguments.text("environment");
  if (!text) return std::nullopt;
  if (const std::optional<glm::dvec3> radiance = parse_color(*text)) return *radiance;
  if (text->find_first_not_of("0123456789+-.,e") == std::string::npos) {
    arguments.refuse("environment", "a file, or one or three numbers from 0 up");
  }
  return std::filesystem::path(*text);
}

double read_environment_rotate(const Arguments& arguments) {
  return arguments.number("environment-rotate", -3600.0, 3600.0).value_or(0);
}

OptionGroup staging_options() {
  return {"Models (with no scene file)",
          {up_option,
           variant_option,
           {"view", "AZIMUTH,ELEVATION", "Where the camera stands, in degrees"},
           {"camera", "NAME", "One of the file's own cameras, by name or number"},
           clip_option,
           {"fov", "DEGREES", "The vertical angle of view; the camera moves to keep the models framed"},
           {"aperture", "DIAMETER", "The size of the lens in the models' units, for depth of field"},
           {"ortho", "", "An orthographic camera"},
           {"turntable", "SECONDS", "An animation of one turn"},
           {"studio", "white|grey", "The backdrop and its lights (default: white)"},
           {"shadow", "", "With --transparent or --background: keep the shadow on the floor"},
           {"no-floor", "", "Leave out the floor"}}};
}

std::filesystem::path read_root(const Arguments& arguments) {
  const std::optional<std::string> root = arguments.text("root");
  if (!root) return {};
  if (!std::filesystem::is_directory(*root)) arguments.refuse("root", "a folder");
  return std::filesystem::canonical(*root);
}

Inputs read_inputs(const Arguments& arguments) {
  Inputs inputs{arguments.operands(), read_film(arguments), read_environment(arguments), read_staging(arguments),
                read_environment_rotate(arguments)};
  if (inputs.files.empty()) fail_usage("name a scene file or a model");
  check_operands(inputs.files);
  for (const Option& option : staging_options().options) {
    if (arguments.has(option.name) && inputs.has_scene_file()) {
      fail_usage("--{} is for model files: a scene file sets its own camera and objects", option.name);
    }
  }
  return inputs;
}

OptionGroup sampling_options() {
  return {"Sampling",
          {device_option,
           accel_option,
           {"seed", "N", "Different seeds give independent noise (default: 0)"},
           {"sampling", "auto|plain", "plain uses no light paths and no guiding (default: auto)"},
           {"noise", "LEVEL", "Stop where the relative error is below LEVEL, such as 0.02; --spp is then the most"},
           {"clamp", "RADIANCE", "Cut brighter scattered light, against fireflies; it darkens the picture"},
           {"denoise", "", "Remove noise with Open Image Denoise"}}};
}

RenderOptions read_render_options(const Arguments& arguments) {
  RenderOptions options;
  options.seed = arguments.number<std::uint64_t>("seed", 0, std::numeric_limits<std::uint64_t>::max()).value_or(0);
  options.accel = arguments.choice<Accel>("accel").value_or(Accel::wide);
  options.sampling = arguments.choice<Sampling>("sampling").value_or(Sampling::automatic);
  if (const auto sides = arguments.numbers<4>("region", ",", 0, longest_side)) {
    options.region = Region{sides->x, sides->y, sides->z, sides->w};
  }
  options.transparent = is_transparent(arguments);
  if (options.transparent) options.backdrop = read_background(arguments).value_or(glm::vec3(1));
  if (arguments.has("shadow") && !options.transparent) fail_usage("--shadow needs --transparent or --background");
  options.aovs = read_aovs(arguments);
  options.denoise = arguments.has("denoise");
  options.clamp = arguments.number("clamp", 1e-6, 1e18).value_or(0);
  options.noise = arguments.number("noise", 1e-6, 1.0).value_or(0);
  options.time_limit = arguments.number("time-limit", 1e-6, 1e9).value_or(0);
  return options;
}

SaveOptions read_save_options(const Arguments& arguments) {
  SaveOptions options{.background = read_background(arguments),
                      .half = arguments.has("half"),
                      .aov_format = arguments.choice<AovFormat>("aov-format")};
  options.depth_unit = arguments.number("depth-unit", 1e-12, 1e12).value_or(options.depth_unit);
  if (arguments.has("depth-unit") && options.aov_format != AovFormat::png)
    fail_usage("--depth-unit needs --aov-format png");
  return options;
}

}  // namespace cutrace
