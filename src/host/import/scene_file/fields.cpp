#include "host/import/scene_file/fields.h"

#include <fmt/format.h>

#include <bitset>
#include <span>
#include <vector>

#include "host/system/spelling.h"

namespace cutrace::scene_file {
namespace {

template <class T>
std::vector<Key<T>> read_keys(Json list, const Range& range) {
  if (list.expect(JsonKind::array).size() == 0) list.fail_expected("at least one [seconds, value]");
  std::vector<Key<T>> keys;
  for (const Json item : list) {
    const auto [time, value] = read_pair(item, "[seconds, value]");
    Key<T> key;
    read_value(time, any_number, key.time);
    if (!keys.empty() && key.time < keys.back().time) {
      time.fail(fmt::format("keys must be in order of time, but {} follows {}", key.time, keys.back().time));
    }
    read_value(value, range, key.value);
    keys.push_back(key);
  }
  return keys;
}

template <class T>
T draw_value(Json json, const Range& range, Random& random) {
  const auto [first, second] = read_pair(json, "[low, high]");
  T low{};
  T high{};
  read_value(first, range, low);
  read_value(second, range, high);
  return random.between(low, high);
}

}  // namespace

std::optional<Json> find_member(Json object, std::string_view key) {
  for (const Json member : object) {
    if (member.string() == key) return member.value();
  }
  return {};
}

std::optional<Json> Fields::find(std::string_view key) {
  known_.at(known_count_++) = key;
  return find_member(object_, key);
}

std::optional<glm::dmat4> Fields::matrix(Names replaced) {
  const auto json = find("matrix");
  if (!json) return {};
  for (const std::string_view key : replaced) {
    if (find_member(object_, key)) fail(key, fmt::format(R"(give "matrix" or {}, not both)", in_quotes(key)));
  }
  return read_matrix(*json);
}

std::size_t Fields::type(Names names) {
  if (const auto json = find("type")) return read_name(*json, "type", names);
  for (const Json key : object_) {
    if (edit_distance(key.string(), "type") <= 1) fail_unknown(key, "key", Names{"type"});
  }
  object_.fail(fmt::format("this needs a \"type\": one of {}", fmt::join(names, ", ")));
}

void Fields::finish(Names required) const {
  const std::span known(known_.data(), known_count_);
  std::bitset<most_keys> seen;
  for (const Json key : object_) {
    const std::size_t index = read_name(key, "key", known);
    if (seen[index]) key.fail(fmt::format("the key {} comes twice", in_quotes(key.string())));
    seen[index] = true;
  }
  for (const std::string_view key : required) {
    if (!find_member(object_, key)) object_.fail(fmt::format("this needs the key {}", in_quotes(key)));
  }
}

void Fields::fail(std::string_view key, std::string_view cause) const {
  find_member(object_, key).value_or(object_).fail(cause);
}

template <class T>
void Fields::assign(Json json, const Range& range, Keyed<T>& target) const {
  if (!json.is(JsonKind::object)) {
    T value{};
    read_value(json, range, value);
    target = value;
  } else if (Fields fields(json); find_member(json, "random")) {
    if (random_ == nullptr) json.fail(R"("random" works only in the "materials" of a scatter)");
    if (const auto ends = fields.find("random")) target = draw_value<T>(*ends, range, *random_);
    fields.finish();
  } else {
    Ease ease = Ease::linear;
    const auto keys = fields.find("keys");
    fields.choose("ease", ease, ease_names);
    fields.finish({"keys"});
    target = Keyed<T>(read_keys<T>(*keys, range), ease);
  }
  if (range.nonzero && !holds_at_keys([](const T& value) { return glm::length(value) > 0; }, target)) {
    json.fail("a direction cannot be [0, 0, 0]");
  }
}

template void Fields::assign(Json, const Range&, Keyed<double>&) const;
template void Fields::assign(Json, const Range&, Keyed<glm::dvec2>&) const;
template void Fields::assign(Json, const Range&, Keyed<glm::dvec3>&) const;

void define(Handles& handles, Json name, int handle, std::string_view noun) {
  if (!handles.try_emplace(name.string(), handle).second) {
    name.fail(fmt::format("the {} {} comes twice", noun, in_quotes(name.string())));
  }
}

int look_up(const Handles& handles, Json name, std::string_view noun) {
  if (const auto found = handles.find(name.string()); found != handles.end()) return found->second;
  std::vector<std::string_view> names;
  for (const auto& entry : handles) names.push_back(entry.first);
  fail_unknown(name, noun, names);
}

}  // namespace cutrace::scene_file
