#include "host/assimp/curve.h"

#include <algorithm>
#include <cmath>

#include "host/system/limits.h"

namespace cutrace {
namespace {

constexpr double longest_frame = 0.05;
constexpr double samples_a_second = 120;  // The usual frame rates divide it, so most frames fall on a sample.

/// Adds the samples that lie between two times.
void fill_gap(double start, double end, std::vector<double>& times) {
  constexpr double max_samples = 4096;
  const int steps = static_cast<int>(std::min(std::round((end - start) * samples_a_second), max_samples));
  for (int step = 1; step < steps; ++step) times.push_back(start + (end - start) * step / steps);
}

/// A cubic Bezier from 0 to `end`.
double bezier(double first, double second, double end, double s) {
  return 3 * (1 - s) * s * ((1 - s) * first + s * second) + s * s * s * end;
}

double bezier_segment(const CurveKey& from, const CurveKey& to, double fraction) {
  const double span = to.time - from.time;
  const double first = std::clamp(from.out.x / span, 0.0, 1.0);
  const double second = std::clamp(1 + to.in.x / span, 0.0, 1.0);
  // Bisection finds the parameter at which the curve reaches that time. With handles of a third, the two are the same.
  const bool uniform = std::abs(3 * first - 1) + std::abs(3 * second - 2) < 1e-9;
  double s = uniform ? fraction : 0;
  for (int bit = 1; bit <= 32 && !uniform; ++bit) {
    const double next = s + std::ldexp(1.0, -bit);
    if (bezier(first, second, 1, next) <= fraction) s = next;
  }
  const double rise = to.value - from.value;
  return from.value + bezier(from.out.y, rise + to.in.y, rise, s);
}

double interpolate_keys(std::span<const CurveKey> keys, double time) {
  const auto next = std::ranges::upper_bound(keys, time, {}, &CurveKey::time);
  if (next == keys.begin()) return next->value;
  const CurveKey& last = *(next - 1);
  if (next == keys.end() || last.segment == Segment::step || time == last.time) return last.value;
  if (last.segment == Segment::early_step) return next->value;
  const double fraction = (time - last.time) / (next->time - last.time);
  return last.segment == Segment::bezier ? bezier_segment(last, *next, fraction)
                                         : std::lerp(last.value, next->value, fraction);
}

}  // namespace

double Curve::at(double time) const {
  using Kind = Extrapolation::Kind;
  const CurveKey& first = keys.front();
  const CurveKey& last = keys.back();
  const double span = last.time - first.time;
  const bool early = time < first.time;
  const auto [kind, cycles] = early ? before : after;
  if (kind == Kind::hold || span == 0 || (!early && time <= last.time)) return interpolate_keys(keys, time);
  if (kind == Kind::slope) {
    const CurveKey& end = early ? first : last;
    const double inward = 1e-6 * (early ? span : -span);
    return end.value + (time - end.time) * (interpolate_keys(keys, end.time + inward) - end.value) / inward;
  }
  double place = (time - first.time) / span;
  if (cycles >= 0) place = std::clamp(place, -cycles, cycles + 1);
  const double cycle = early ? std::floor(place) : std::ceil(place) - 1;
  const double within = kind == Kind::mirror && std::fmod(cycle, 2) != 0 ? cycle + 1 - place : place - cycle;
  return interpolate_keys(keys, first.time + within * span) +
         (kind == Kind::offset ? cycle * (last.value - first.value) : 0);
}

bool Curve::varies() const {
  return std::ranges::any_of(
      keys, [&](const CurveKey& key) { return key.value != keys[0].value || key.in.y != 0 || key.out.y != 0; });
}

void repair_curve(Curve& curve, const Import& import) {
  const auto is_in_range = [](const CurveKey& key) {
    return std::abs(key.time) < limits::frames &&
           std::abs(key.value) + glm::length(key.in) + glm::length(key.out) < 1e30;
  };
  if (!std::ranges::all_of(curve.keys, is_in_range))
    import.refuse("an animation has a key whose time or value is out of range");
  std::vector<CurveKey> kept;
  kept.reserve(curve.keys.size());
  for (const CurveKey& key : curve.keys) {
    if (kept.empty() || key.time >= kept.back().time) kept.push_back(key);
  }
  curve.keys = std::move(kept);
}

void add_key_times(const Curve& curve, double end, std::vector<double>& times) {
  constexpr double instant = 1e-7;
  const auto add = [&](double time) { times.push_back(std::clamp(time, 0.0, end)); };
  add(end);
  for (std::size_t i = 0; i < curve.keys.size(); ++i) {
    const CurveKey& key = curve.keys[i];
    add(key.time);
    if (key.segment == Segment::early_step) add(key.time + instant);
    if (i > 0 && curve.keys[i - 1].segment == Segment::step) add(key.time - instant);
  }
}

void add_bend_times(const Curve& curve, double end, std::vector<double>& times) {
  if (curve.keys.empty()) return;
  const auto [low, high] = std::ranges::minmax(curve.keys, {}, &CurveKey::value);
  const double least_bend = 0.002 * (high.value - low.value);
  for (std::size_t i = 1; i < curve.keys.size(); ++i) {
    const CurveKey& from = curve.keys[i - 1];
    const CurveKey& to = curve.keys[i];
    const double span = to.time - from.time;
    if (from.segment != Segment::bezier || span == 0 || span > longest_frame) continue;
    const auto bends = [&](const glm::dvec2& handle) {
      return std::abs(handle.y - handle.x * (to.value - from.value) / span) > least_bend;
    };
    if (bends(from.out) || bends(to.in))
      fill_gap(std::clamp(from.time, 0.0, end), std::clamp(to.time, 0.0, end), times);
  }
}

void remove_flip_times(const Curve& angle, std::vector<double>& times) {
  std::erase_if(times, [&](double time) {
    const auto next = std::ranges::upper_bound(angle.keys, time, {}, &CurveKey::time);
    if (next == angle.keys.begin() || next == angle.keys.end()) return false;
    const CurveKey& last = *(next - 1);
    const bool steps = last.segment == Segment::step || last.segment == Segment::early_step;
    return !steps && time > std::max(last.time, 0.0) && next->time - last.time <= longest_frame &&
           std::abs(next->value - last.value) > 90;
  });
}

std::vector<double> distinct_times(std::vector<double> times) {
  times.push_back(0);
  std::ranges::sort(times);
  times.erase(std::unique(times.begin(), times.end()), times.end());
  return times;
}

std::vector<double> sample_times(std::vector<double> times) {
  std::vector<double> samples;
  for (const double time : distinct_times(std::move(times))) {
    if (!samples.empty() && time - samples.back() > longest_frame) fill_gap(samples.back(), time, samples);
    samples.push_back(time);
  }
  return samples;
}

}  // namespace cutrace
