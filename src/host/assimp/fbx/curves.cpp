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
constexpr std::uint32_t user_slopes = 0x400;
constexpr std::uint32_t no_overshoot = 0x4000;
constexpr std::uint32_t weighted_out = 0x1000000;
constexpr std::uint32_t weighted_next_in = 0x2000000;
}  // namespace key_flag

/// What a run of keys has in common. Each pair is for the handle after a key, and then for the one before the next.
struct KeyStyle {
  std::uint32_t flags = 0;
  glm::dvec2 slopes{0};
  glm::dvec2 lengths{1.0 / 3};  ///< As fractions of the time between the two keys.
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
    KeyStyle style{whole(flags[i]), {std::bit_cast<float>(bits(4 * i)), std::bit_cast<float>(bits(4 * i + 1))}};
    if ((style.flags & key_flag::weighted_out) != 0) style.lengths.x = (bits(4 * i + 2) & 0xffff) / 9999.0;
    if ((style.flags & key_flag::weighted_next_in) != 0) style.lengths.y = (bits(4 * i + 2) >> 16) / 9999.0;
    styles.resize(std::min(count, styles.size() + whole(runs[i])), style);
  }
  styles.resize(count);
  return styles;
}

/// The slope at a key whose file leaves it to the reader: that of the line through its two neighbours.
double automatic_slope(std::span<const CurveKey> keys, std::size_t i, bool no_overshoot) {
  const auto slope = [](const CurveKey& from, const CurveKey& to) {
    return to.time > from.time ? (to.value - from.value) / (to.time - from.time) : 0;
  };
  const CurveKey& last = keys[std::max<std::size_t>(i, 1) - 1];
  const CurveKey& next = keys[std::min(i + 1, keys.size() - 1)];
  if (!no_overshoot) return slope(last, next);
  const auto [low, high] = std::minmax({slope(last, keys[i]), slope(keys[i], next)});
  return std::clamp(slope(last, next), 3 * std::min(high, 0.0), 3 * std::max(low, 0.0));
}

void shape_segment(std::span<CurveKey> keys, std::span<const KeyStyle> styles, std::size_t i) {
  const auto has = [&](std::size_t key, std::uint32_t flag) { return (styles[key].flags & flag) != 0; };
  if (has(i, key_flag::constant))
    keys[i].segment = has(i, key_flag::constant_next) ? Segment::early_step : Segment::step;
  if (!has(i, key_flag::cubic)) return;
  const auto slope_at = [&](std::size_t key, double stored) {
    const bool given = has(key, key_flag::user_slopes) || !has(key, key_flag::cubic);
    return given ? stored : automatic_slope(keys, key, has(key, key_flag::no_overshoot));
  };
  const glm::dvec2 lengths = styles[i].lengths * (keys[i + 1].time - keys[i].time);
  keys[i].segment = Segment::bezier;
  keys[i].out = lengths.x * glm::dvec2(1, slope_at(i, styles[i].slopes.x));
  keys[i + 1].in = -lengths.y * glm::dvec2(1, slope_at(i + 1, styles[i].slopes.y));
}

Extrapolation read_extrapolation(const FbxRecord& record) {
  constexpr std::string_view letters = "CKRMA";  // These are in the order of Extrapolation::Kind.
  const std::string_view type = record.child("Type").value().raw;
  const std::size_t kind = type.empty() ? 0 : letters.find(type.back());
  return {static_cast<Extrapolation::Kind>(kind < letters.size() ? kind : 0),
          static_cast<double>(record.child("Repetition").value().integer())};
}

}  // namespace

double fbx_ticks_a_second(const FbxDocument& document) {
  const FbxRecord& unit = document.records.root.child("FBXHeaderExtension").child("OtherFlags").child("TCDefinition");
  return !unit.values.empty() && unit.value().integer() == 0 ? 141'120'000.0 : 46'186'158'000.0;
}

Curve read_fbx_curve(const FbxObject& source, const FbxDocument& document, double start, const Import& import) {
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

}  // namespace cutrace
