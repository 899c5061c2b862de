#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "host/bake/bake.h"
#include "host/cli/commands.h"
#include "host/cli/console.h"
#include "host/cli/shared_options.h"
#include "host/import/words.h"
#include "host/scene/material_parameters.h"
#include "host/scene/pose.h"

namespace cutrace {
namespace {

template <class... Args>
std::string info_row(std::string_view label, fmt::format_string<Args...> text, Args&&... args) {
  return fmt::format("{:<12}{}\n", label, fmt::format(text, std::forward<Args>(args)...));
}

std::string megabytes(std::size_t bytes) { return fmt::format("{:.2f} MB", static_cast<double>(bytes) / 1e6); }

template <class... Shapes>
auto count_shapes(const Scene& scene) {
  return std::ranges::count_if(
      scene.objects, [](const Object& object) { return (std::holds_alternative<Shapes>(object.shape) || ...); });
}

std::string describe_geometry(const Scene& scene) {
  std::size_t stored = 0;
  std::size_t instanced = 0;
  for (const Mesh& mesh : scene.meshes) stored += mesh.triangles.size();
  for (const Object& object : scene.objects) {
    if (const auto* instance = std::get_if<MeshInstance>(&object.shape))
      instanced += scene.meshes[instance->mesh].triangles.size();
  }
  const Bounds bounds = scene_bounds(scene, 0);
  const auto point = [](const glm::dvec3& p) { return fmt::format("[{:.7g}, {:.7g}, {:.7g}]", p.x, p.y, p.z); };
  return info_row("triangles", "{} ({} stored)", instanced, stored) +
         info_row("meshes", "{} ({} stored)", count_shapes<MeshInstance>(scene), scene.meshes.size()) +
         info_row("spheres", "{}", count_shapes<Sphere>(scene)) + info_row("quads", "{}", count_shapes<Quad>(scene)) +
         info_row("boxes", "{}", count_shapes<Box>(scene)) +
         info_row("bounds", "{}", bounds.empty() ? "none" : point(bounds.min) + " to " + point(bounds.max));
}

std::string describe_materials(const Scene& scene) {
  constexpr std::size_t most_listed = 50;
  std::string text = info_row("materials", "{}", scene.materials.size());
  std::size_t listed = 0;
  for (const Material& material : scene.materials) {
    if (material.name.empty() || ++listed > most_listed) continue;
    text += fmt::format("  {}: {}\n", material.name,
                        std::data(material_type_names)[static_cast<std::size_t>(material.type)]);
  }
  if (listed > most_listed) text += fmt::format("  and {} more with names\n", listed - most_listed);
  std::size_t bytes = 0;
  for (const Bitmap& bitmap : scene.bitmaps)
    bytes += std::span(bitmap.pixels).size_bytes() + std::span(bitmap.wide_pixels).size_bytes();
  return text +
         info_row("textures", "{} ({})", std::ranges::count(scene.bitmaps, -1, &Bitmap::same_as), megabytes(bytes));
}

std::string describe_accel(const Scene& scene, Accel accel) {
  Baker baker(scene, {accel});
  const BakedScene baked = baker.pose(0);
  const AccelSummary summary = baker.summary();
  const std::array kinds{fmt::format("wide, {} nodes", summary.nodes), std::string("octant"), std::string("none")};
  std::string text = info_row("lights", "{} sampled", baked.view().lighting.lights.size) +
                     info_row("memory", "{} on the device", megabytes(baked.bytes().size())) +
                     info_row("index", "{}, {}", kinds[static_cast<std::size_t>(accel)], megabytes(summary.bytes));
  for (const AccelSummary::MeshRow& mesh : summary.meshes) {
    const std::string kind = mesh.octant_entries > 0 ? fmt::format("octants ({} entries)", mesh.octant_entries)
                             : mesh.boxed            ? "box"
                                                     : "no box";
    text += fmt::format("  {}: {} triangles, {}\n", mesh.name, mesh.triangles, kind);
  }
  return text;
}

std::string describe_list(std::string_view label, const std::vector<std::string>& lines) {
  std::string text = info_row(label, "{}", lines.size());
  for (const std::string& line : lines) text += fmt::format("  {}\n", line);
  return text;
}

std::string describe_clips(const Scene& scene) {
  std::vector<std::string> lines;
  lines.reserve(scene.clips.size());
  for (const auto& [name, number, duration, plays] : scene.clips)
    lines.push_back(fmt::format("{} '{}': {:g} s{}", number, printable(name), duration, plays ? ", plays" : ""));
  return lines.empty() ? "" : describe_list("clips", lines);
}

int run_info(const Arguments& arguments, Console& /*console*/) {
  const Accel accel = arguments.choice<Accel>("accel").value_or(Accel::wide);
  Inputs inputs = read_inputs(arguments);
  inputs.staging.floor = false;
  const Scene scene = load_inputs(inputs);
  const FilmSettings& film = scene.film;
  std::string text =
      info_row("film", "{}x{}, {} samples, {} bounces", film.width, film.height, film.spp, film.max_bounces);
  if (scene.animation.duration > 0) {
    text += info_row("animation", "{} frames: {:g} s at {:g} a second", frame_count(scene.animation),
                     scene.animation.duration, scene.animation.fps);
  }
  print_result(text + describe_clips(scene) + describe_geometry(scene) + describe_materials(scene) +
               describe_accel(scene, accel) + describe_list("repairs", scene.repairs) +
               describe_list("warnings", scene.warnings));
  return exit_done;
}

}  // namespace

Command info_command() {
  return {.name = "info",
          .operands = "INPUT...",
          .summary = "Print the triangles, materials, clips, bounds, index sizes and repairs",
          .groups = {{"Scene", {accel_option, up_option, clip_option, variant_option, two_sided_option, root_option}}},
          .examples = {"cutrace info model.obj --accel octant"},
          .run = run_info};
}

}  // namespace cutrace
