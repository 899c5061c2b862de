#include "reference/lobe.h"

namespace cutrace::reference {
namespace {

dvec3 flipped(const dvec3& direction) { return {direction.x, direction.y, -direction.z}; }

dvec3 above(const dvec3& direction) { return direction.z < 0 ? flipped(direction) : direction; }

/// Its z is the mirror direction, and its x lies along the strokes.
dmat3 brushed_frame(const dvec3& view) { return frame_about(flipped(-view), {1, 0, 0}); }

double brushed_density(const dvec3& view, const dvec2& spread, const dvec3& direction) {
  const dvec3 local = direction * brushed_frame(view);
  if (local.z <= 0 || length(dvec2(local) / local.z / spread) > 1) return 0;
  return 1 / (pi * spread.x * spread.y * std::pow(local.z, 3));
}

bool is_sharp(const Lobe& lobe) {
  if (lobe.kind == Lobe::Kind::brushed) return lobe.spread == dvec2(0);
  return !lobe.broad() && lobe.facets.smooth();
}

}  // namespace

bool Lobe::narrow() const { return !broad() && length(kind == Kind::brushed ? spread : facets.alpha) < 0.02; }

dvec3 Lobe::response(const dvec3& toward_light) const {
  const dvec3 view = toward_viewer * frame;
  const dvec3 light = toward_light * frame;
  if (is_sharp(*this) || (light.z < 0) != transmits()) return dvec3(0);
  if (kind == Kind::lambert) return share(view.z) * light.z / pi;
  if (kind == Kind::sheen) return share(view.z) * Fibres(sheen_roughness).reflection(view, light) * light.z;
  if (kind == Kind::brushed) {
    return share(view.z) * (brushed_density(view, spread, light) + brushed_density(view, spread, flipped(light)));
  }
  const bool bends = kind == Kind::refraction;
  const dvec3 between = view + (bends ? eta * light : above(light));
  const dvec3 facet = normalize(between) * glm::sign(between.z);
  const double cosine = dot(view, facet);
  if (cosine <= 0 || (bends && dot(light, facet) >= 0)) return dvec3(0);
  const dvec3 seen = share(cosine) * facets.distribution(facet) * facets.unmasked(view, light) / view.z;
  // Walter's formula for refraction has a factor eta^2, which the change of radiance cancels.
  return bends ? seen * cosine * -dot(light, facet) / dot(between, between) : seen / 4.0;
}

Scattered Lobe::scatter(Random& random) const {
  const dvec3 view = toward_viewer * frame;
  if (kind == Kind::lambert) {
    const dvec2 point = random.in_disk();
    return {frame * dvec3(point, std::sqrt(1 - dot(point, point))), share(view.z)};
  }
  if (kind == Kind::sheen) {
    const dvec3 light = random.in_cone(frame[2], 1);
    return {light, 2 * pi * response(light)};
  }
  if (kind == Kind::brushed) {
    const dvec3 light = normalize(brushed_frame(view) * dvec3(spread * random.in_disk(), 1));
    return {frame * above(light), share(view.z), narrow()};
  }
  const dvec3 facet = facets.normal_at(random.in_disk());
  const double cosine = dot(view, facet);
  dvec3 light = kind == Kind::refraction ? refract(-view, facet, 1 / eta) : reflect(-view, facet);
  if (kind == Kind::thin_transmission) light = flipped(light);
  if (cosine <= 0 || !(transmits() ? light.z < 0 : light.z > 0)) return {};
  const dvec3 weight = share(cosine) * facets.weight(view, facet, light);
  return {frame * light, kind == Kind::refraction ? weight / squared(eta) : weight, narrow()};
}

double Lobe::worth() const {
  const double cosine = view_cosine();
  if (facets.smooth()) return largest(share(cosine));
  // A tilted facet may pass light where the level one does not.
  return largest(share(cosine / 2) + share(cosine) + share((1 + cosine) / 2)) / 3 + 0.01;
}

}  // namespace cutrace::reference
