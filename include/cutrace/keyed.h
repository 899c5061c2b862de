#pragma once

#include <algorithm>
#include <cstdint>
#include <glm/glm.hpp>
#include <glm/gtc/quaternion.hpp>
#include <memory>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

namespace cutrace {

enum class Ease : std::uint8_t { linear, smooth, step };

template <class T>
struct Key {
  double time = 0;
  T value{};
};

/// A value that may change with time. It is held before the first key and after the last.
template <class T>
class Keyed {
 public:
  Keyed(T value = T{}) : value_(value) {}  // NOLINT(google-explicit-constructor): a constant is a keyed value

  /// `keys` is not empty, and is in order of time.
  Keyed(std::vector<Key<T>> keys, Ease ease) : value_(keys.front().value) {
    if (keys.size() > 1) track_ = std::make_shared<const Track>(Track{std::move(keys), ease});
  }

  [[nodiscard]] bool animated() const { return track_ != nullptr; }

  [[nodiscard]] Ease ease() const { return track_ ? track_->ease : Ease::linear; }

  /// A constant has no keys.
  [[nodiscard]] std::span<const Key<T>> keys() const { return track_ ? track_->keys : std::span<const Key<T>>{}; }

  [[nodiscard]] T at(double time) const {
    if (!track_) return value_;
    const auto& keys = track_->keys;
    const auto next =
        std::partition_point(keys.begin(), keys.end(), [time](const Key<T>& key) { return key.time <= time; });
    if (next == keys.begin()) return value_;
    const Key<T>& last = *(next - 1);
    if (next == keys.end() || track_->ease == Ease::step) return last.value;
    double fraction = (time - last.time) / (next->time - last.time);
    if (track_->ease == Ease::smooth) fraction = glm::smoothstep(0.0, 1.0, fraction);
    if constexpr (std::is_same_v<T, glm::dquat>) {
      return glm::slerp(last.value, next->value, fraction);
    } else {
      return last.value + (next->value - last.value) * fraction;
    }
  }

 private:
  struct Track {
    std::vector<Key<T>> keys;
    Ease ease = Ease::linear;
  };

  T value_;
  std::shared_ptr<const Track> track_;
};

using Number = Keyed<double>;
using Vector = Keyed<glm::dvec3>;
using Color = Keyed<glm::dvec3>;  ///< Linear Rec. 709.

}  // namespace cutrace
