#pragma once

#include <algorithm>
#include <array>
#include <initializer_list>
#include <map>
#include <optional>
#include <string_view>

#include "cutrace/keyed.h"
#include "host/import/scene_file/json_tree.h"
#include "host/import/scene_file/random.h"
#include "host/import/scene_file/values.h"

namespace cutrace::scene_file {

using Names = std::initializer_list<std::string_view>;

inline constexpr Names ease_names{"linear", "smooth", "step"};

/// The members of one JSON object. The keys that it is asked for are the known ones, so each is written only once.
/// A read leaves its target as it is when the key is absent.
class Fields {
 public:
  /// With `random`, keyed values may also be {"random": [low, high]}.
  explicit Fields(Json object, Random* random = nullptr) : object_(object.expect(JsonKind::object)), random_(random) {}

  /// Returns the fields of an object inside this one.
  [[nodiscard]] Fields within(Json object) const { return Fields(object, random_); }

  std::optional<Json> find(std::string_view key);

  [[nodiscard]] bool has_arrays() const { return object_.arrays() != nullptr; }

  template <class T>
  void read(std::string_view key, T& target, const Range& range = any_number) {
    if (const auto json = find(key)) assign(*json, range, target);
  }

  /// `names` are in the order of the enum.
  template <class Enum>
  void choose(std::string_view key, Enum& target, Names names) {
    if (const auto json = find(key)) target = static_cast<Enum>(read_name(*json, key, names));
  }

  /// Returns the "matrix", and refuses it beside any of the keys that it replaces.
  std::optional<glm::dmat4> matrix(Names replaced);

  /// The place of the required "type" among `names`.
  std::size_t type(Names names);

  /// Refuses keys that nobody asked for or that come twice, and then a missing one of `required`.
  void finish(Names required = {}) const;

  /// Fails at the value of a key or, without one, at the object.
  [[noreturn]] void fail(std::string_view key, std::string_view cause) const;

  template <class T>
  void assign(Json json, const Range& range, T& target) const {
    read_value(json, range, target);
  }

  template <class T>
  void assign(Json json, const Range& range, std::optional<T>& target) const {
    assign(json, range, target.emplace());
  }

  template <class T>
  void assign(Json json, const Range& range, Keyed<T>& target) const;

 private:
  Json object_;
  Random* random_;
  std::array<std::string_view, most_keys> known_;
  std::size_t known_count_ = 0;
};

/// The value of an object's key.
std::optional<Json> find_member(Json object, std::string_view key);

using Handles = std::map<std::string_view, int>;

/// Gives the string `name` a handle, once. `noun` says what it is a name of.
void define(Handles& handles, Json name, int handle, std::string_view noun);

int look_up(const Handles& handles, Json name, std::string_view noun);

/// Whether a test holds at the start, and at every key of each of the values.
template <class Test, class... Values>
bool holds_at_keys(const Test& test, const Values&... values) {
  const auto holds = [&](const auto& key) { return test(values.at(key.time)...); };
  return test(values.at(0)...) && (std::ranges::all_of(values.keys(), holds) && ...);
}

}  // namespace cutrace::scene_file
