#include "host/render/drawing_changes.h"

#include "host/bake/materials.h"
#include "host/render/coplanar_probe.h"
#include "host/render/learn/caustic_training.h"

namespace cutrace {
namespace {

struct DrawingChange {
  std::string_view what;  ///< It completes "an earlier release drew this scene otherwise: ".
  bool (*alters)(const ResumedRender&);
};

// Checkpoints store how many rows there were, so a new row goes at the end, and none is ever removed.
constexpr DrawingChange drawing_changes[] = {
    {"it has lights that overlap other surfaces in their plane, and no longer shine through them",
     [](const ResumedRender& render) { return render.baker.lights_overlap(); }},
    {"it has surfaces that overlap in one plane, and their order no longer decides which shows", ranking_shows},
    {"it has rough principled glass, which no longer loses light",
     [](const ResumedRender& render) {
       return std::ranges::any_of(render.scene.materials, is_rough_principled_glass);
     }},
    {"it has glass that touches glass or is tinted inside, or a thin pane that light now passes",
     [](const ResumedRender& render) { return (render.view.features & device::feature::volumes) != 0; }},
    {"it has a light with no size, whose caustics are now drawn unless --sampling is plain",
     [](const ResumedRender& render) { return render.sampling != Sampling::plain && has_point_caustics(render.view); }},
};

}  // namespace

std::uint64_t checkpoint_version() { return 1 + std::size(drawing_changes); }

std::optional<std::string_view> drawing_change_since(std::uint64_t version, const ResumedRender& render) {
  for (const DrawingChange& change : std::span(drawing_changes).subspan(version - 1)) {
    if (change.alters(render)) return change.what;
  }
  return std::nullopt;
}

}  // namespace cutrace
