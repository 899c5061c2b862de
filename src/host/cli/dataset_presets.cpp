#include "host/cli/dataset_presets.h"

#include <algorithm>
#include <array>

#include "host/import/words.h"

namespace cutrace {
namespace {

/// With these, a model and a sky stand as they do in Blender.
constexpr std::string_view as_blender = "--two-sided --up stl=z,ply=z --environment-rotate -90";

/// They are in the order of `preset_option`.
constexpr std::array<std::string_view, 4> presets{
    "--views 400 --layout random --elevation 0:90 --distance 3 --fov 34 --size 800x800 --splits 1:1:2",
    "--views 150 --layout hammersley --distance 2 --fov 40 --size 512x512 --lighting trellis --max-bounces 5 --tonemap "
    "filmic --mesh",
    "--views 12 --layout random --distance 1.5:2.2 --fov 49.1 --size 512x512 --lighting zero123 --max-bounces 5 "
    "--tonemap filmic --camera-files",
    "--layout axes --distance 1.5 --ortho-height 1.2 --size 512x512 --lighting trellis --max-bounces 12 --tonemap none "
    "--aov albedo,normal,position,metallic,roughness --aov-format png"};

/// Whether the user's options leave no place for one of a preset's.
bool is_replaced(std::string_view name, const Arguments& given) {
  const auto is_one_of = [&](std::initializer_list<std::string_view> names) {
    return std::ranges::count(names, name) > 0;
  };
  if (given.has(name)) return true;
  if (given.has("cameras") && name == "size") return true;
  if ((given.has("cameras") || given.has("ask-plans")) &&
      is_one_of({"views", "layout", "elevation", "distance", "fov", "ortho-height"}))
    return true;
  if (given.has("layout") && (name == "elevation" || (name == "views" && lower_case(*given.text("layout")) == "axes")))
    return true;
  if (is_one_of({"fov", "ortho-height"})) return given.has("fov") || given.has("ortho-height");
  // The turn is for the user's sky, which replaces the preset's lamps too.
  return name == (given.has("environment") ? "lighting" : "environment-rotate");
}

}  // namespace

Arguments with_preset(Arguments arguments) {
  const std::optional<std::size_t> preset = arguments.choice<std::size_t>("preset");
  if (!preset) return arguments;
  const Arguments given = arguments;
  const std::string words = fmt::format("{} {}", presets.at(*preset), as_blender);
  for (std::string_view rest = words; !rest.empty();) {
    const std::string_view name = take_word(rest).substr(2);
    const std::string_view value = rest.starts_with(" --") ? "" : take_word(rest);
    if (!is_replaced(name, given)) arguments.add(name, value);
  }
  return arguments;
}

}  // namespace cutrace
