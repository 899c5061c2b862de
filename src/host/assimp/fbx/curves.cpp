#include "host/assimp/fbx/curves.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

namespace cutrace {
namespace {

/// The bits of KeyAttrFlags.
namespace key_flag {
constexpr std::uint32_t constant = 0x2;
constexpr std::uint32_t cubic = 0x8;
constexpr std::uint32_t constant_next = 0x100;  // It has this meaning only beside `constant`.
constexpr std::uint32_t tcb = 0x200;
constexpr std::uint32_t user_slopes = 0x400;
constexpr std::uint32_t level_beside_equal = 0x1000;
constexpr std::uint32_t time_independent = 0x2000;
constexpr std::uint32_t no_overshoot = 0x4000;
constexpr std::uint32_t weighted_out = 0x1000000;
constexpr std::uint32_t weighted_next_in = 0x2000000;
}  // namespace key_flag

/// What a run of keys has in common. Each pair is for the handle after a key, and then for the one before the next.
struct KeyStyle {
  std::uint32_t flags = 0;
  glm::dvec2 slopes{0};         ///< For a key whose slope is automatic, this is its bias, in percent.
  glm::dvec2 lengths{1.0 / 3};  ///< As fractions of the time between the two keys.
  glm::dvec3 tcb{0};  ///< The tension, continuity and bias of a key that has them in place of slopes and lengths.

  [[nodiscard]] bool has(std::uint32_t flag) const { return (flags & flag) != 0; }
};

/// The straight lines from a key to its two neighbours. The first and the last key have their one line twice.
struct Chords {
  glm::dvec2 spans{0};
  glm::dvec2 slopes{0};
  bool at_end = false;
};

/// Returns the style of each key.
std::vector<KeyStyle> read_styles(const FbxRecord& curve, const FbxRecords& file, std::size_t count) {
  const std::vector<double> flags = curve.child("KeyAttrFlags").value().numbers();
  const std::vector<double> data = curve.child("KeyAttrDataFloat").value().numbers();
  const std::vector<double> runs = curve.child("KeyAttrRefCount").value().numbers();
  const auto whole = [](double value) {
    return std::abs(value) < 1e18 ? static_cast<std::uint32_t>(std::llround(value)) : 0;
  };
  // From version 7.2 on, text spells the bits of these floats as whole numbers.
  const auto bits = [&](std::size_t i) {
    return !file.binary && file.version >= 7200 ? whole(data[i])
                                                : std::bit_cast<std::uint32_t>(static_cast<float>(data[i]));
  };
  std::vector<KeyStyle> styles;
  for (std::size_t i = 0; i < std::min({flags.size(), data.size() / 4, runs.size()}); ++i) {
    const auto number = [&](std::size_t k) { return std::bit_cast<float>(bits(4 * i + k)); };
    KeyStyle style{whole(flags[i])};
    if (style.has(key_flag::tcb)) {
      style.tcb = {number(0), number(1), number(2)};
    } else if (style.has(key_flag::cubic)) {
      style.slopes = {number(0), number(1)};
      if (style.has(key_flag::weighted_out)) style.lengths.x = (bits(4 * i + 2) & 0xffff) / 9999.0;
      if (style.has(key_flag::weighted_next_in)) style.lengths.y = (bits(4 * i + 2) >> 16) / 9999.0;
    }
    styles.resize(std::min(count, styles.size() + whole(runs[i])), style);
  }
  styles.resize(count);
  return styles;
}

Chords chords_at(std::span<const CurveKey> keys, std::size_t i) {
  const CurveKey& last = keys[std::max<std::size_t>(i, 1) - 1];
  const CurveKey& next = keys[std::min(i + 1, keys.size() - 1)];
  const glm::dvec2 spans(keys[i].time - last.time, next.time - keys[i].time);
  const glm::dvec2 rises(keys[i].value - last.value, next.value - keys[i].value);
  if (spans.x > 0 && spans.y > 0) return {spans, rises / spans};
  const int side = spans.x > 0 ? 0 : 1;
  return {glm::dvec2(spans[side]), glm::dvec2(spans[side] > 0 ? rises[side] / spans[side] : 0), true};
}

/// The slope of a Kochanek-Bartels spline. `side` is -1 before the key and 1 after it.
double tcb_slope(const Chords& chords, const glm::dvec3& tcb, double side) {
  const double continuity = side * tcb.y;
  const glm::dvec2 shares((1 + tcb.z) * (1 + continuity), (1 - tcb.z) * (1 - continuity));
  if (chords.at_end) return (1 - tcb.x) * shares[side > 0 ? 1 : 0] * chords.slopes.x;
  return (1 - tcb.x) * glm::dot(shares, chords.slopes) / 2;
}

/// The slope of a key that has no time-independent tangent. A bias of 1 makes it that of the next chord, and one of -1
/// that of the last. Past 5, MotionBuilder steepens it by a term of its own, which is known from the ufbx library.
double biased_slope(const Chords& chords, double bias) {
  const double plain = (chords.slopes.x + chords.slopes.y) / 2;
  const double pull = chords.slopes[bias > 0 ? 1 : 0] - plain;
  const double excess = std::max(std::abs(bias) - 5, 0.0);
  return plain + std::abs(bias) * pull + std::copysign(40 * excess * excess, std::abs(pull) > 1e-5 ? pull : bias);
}

/// The slope at a key whose file leaves it to the reader. `lengths` are those of the key's own two handles.
double automatic_slope(const Chords& chords, const KeyStyle& style, const glm::dvec2& lengths, double bias) {
  if (style.has(key_flag::level_beside_equal) && chords.slopes.x * chords.slopes.y == 0) return 0;
  if (chords.at_end && style.has(key_flag::no_overshoot)) return 0;
  const double total = chords.spans.x + chords.spans.y;
  const double through_neighbours = total > 0 ? glm::dot(chords.slopes, chords.spans) / total : 0;
  const double slope = style.has(key_flag::time_independent) ? through_neighbours : biased_slope(chords, bias);
  if (!style.has(key_flag::no_overshoot)) return slope;
  // Neither handle may pass the value of its neighbour.
  const glm::dvec2 steepest = chords.slopes / glm::max(lengths, 1e-9);
  const auto [low, high] = std::minmax(steepest.x, steepest.y);
  return std::clamp(slope, std::min(high, 0.0), std::max(low, 0.0));
}

/// The slope on one side of a key, for which the file holds the number `stored`.
double slope_at(std::span<const CurveKey> keys, std::span<const KeyStyle> styles, std::size_t i, double side,
                double stored) {
  const KeyStyle& style = styles[i];
  if (!style.has(key_flag::cubic)) return stored;
  if (style.has(key_flag::tcb)) return tcb_slope(chords_at(keys, i), style.tcb, side);
  if (style.has(key_flag::user_slopes)) return stored;
  const glm::dvec2 lengths(styles[std::max<std::size_t>(i, 1) - 1].lengths.y, style.lengths.x);
  return automatic_slope(chords_at(keys, i), style, lengths, side * stored / 100);
}

void shape_segment(std::span<CurveKey> keys, std::span<const KeyStyle> styles, std::size_t i) {
  const KeyStyle& style = styles[i];
  if (style.has(key_flag::constant))
    keys[i].segment = style.has(key_flag::constant_next) ? Segment::early_step : Segment::step;
  if (!style.has(key_flag::cubic)) return;
  const glm::dvec2 lengths = style.lengths * (keys[i + 1].time - keys[i].time);
  keys[i].segment = Segment::bezier;
  keys[i].out = lengths.x * glm::dvec2(1, slope_at(keys, styles, i, 1, style.slopes.x));
  keys[i + 1].in = -lengths.y * glm::dvec2(1, slope_at(keys, styles, i + 1, -1, style.slopes.y));
}

Extrapolation read_extrapolation(const FbxRecord& record) {
  constexpr std::string_view letters = "CKRMA";  // These are in the order of Extrapolation::Kind.
  const std::string_view type = record.child("Type").value().raw;
  const std::size_t kind = type.empty() ? 0 : letters.find(type.back());
  return {static_cast<Extrapolation::Kind>(kind < letters.size() ? kind : 0),
          static_cast<double>(record.child("Repetition").value().integer())};
}

Curve read_curve(const FbxObject& source, const FbxDocument& document, double start, const Import& import) {
  const FbxRecord& record = *source.record;
  const std::vector<double> times = record.child("KeyTime").value().numbers();
  const std::vector<double> values = record.child("KeyValueFloat").value().numbers();
  Curve curve{std::vector<CurveKey>(std::min(times.size(), values.size())),
              read_extrapolation(record.child("Pre-Extrapolation")),
              read_extrapolation(record.child("Post-Extrapolation"))};
  const double ticks = fbx_ticks_a_second(document);
  for (std::size_t i = 0; i < curve.keys.size(); ++i) curve.keys[i] = {times[i] / ticks - start, values[i]};
  const std::vector<KeyStyle> styles = read_styles(record, document.records, curve.keys.size());
  for (std::size_t i = 0; i + 1 < curve.keys.size(); ++i) shape_segment(curve.keys, styles, i);
  repair_curve(curve, import);
  return curve;
}

}  // namespace

double fbx_ticks_a_second(const FbxDocument& document) {
  // A header from version 1004 on may name a unit, where 127 stands for the usual one.
  const FbxRecord& header = document.records.root.child("FBXHeaderExtension");
  const FbxRecord& unit = header.child("OtherFlags").child("TCDefinition");
  const bool named = header.child("FBXHeaderVersion").value().integer() >= 1004 && !unit.values.empty();
  return named && unit.value().integer() != 127 ? 141'120'000.0 : 46'186'158'000.0;
}

std::array<Curve, 3> read_fbx_curves(const FbxObject& group, const FbxDocument& document, double start,
                                     const Import& import) {
  std::array<Curve, 3> curves;
  for (const auto& [curve, name] : group.sources) {
    if (curve->kind == "AnimationCurve")
      curves[name == "d|Y" ? 1 : name == "d|Z" ? 2 : 0] = read_curve(*curve, document, start, import);
  }
  return curves;
}

}  // namespace cutrace
