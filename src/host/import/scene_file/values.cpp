#include "host/import/scene_file/values.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <string>

#include "host/system/spelling.h"

namespace cutrace::scene_file {
namespace {

std::string describe(const Range& range, double found) {
  if (range.max < largest_number || std::abs(found) >= largest_number) {
    return range.open ? fmt::format("above {} and below {}", range.min, range.max)
                      : fmt::format("from {} to {}", range.min, range.max);
  }
  return range.open ? fmt::format("above {}", range.min) : fmt::format("of at least {}", range.min);
}

}  // namespace

void read_value(Json json, const Range& /*range*/, bool& value) { value = json.boolean(); }

void read_value(Json json, const Range& range, int& value) {
  const double number = json.number();
  if (number != std::floor(number) || number < range.min || number > range.max) {
    json.fail_expected("a whole number " + describe(range, number));
  }
  value = static_cast<int>(number);
}

void read_value(Json json, const Range& range, double& value) {
  value = json.number();
  const bool inside = range.open ? value > range.min && value < range.max : value >= range.min && value <= range.max;
  if (!inside) json.fail_expected("a number " + describe(range, value));
}

template <int size>
void read_value(Json json, const Range& range, glm::vec<size, double>& value) {
  if (range.repeats && json.is(JsonKind::number)) {
    read_value(json, range, value.x);
    value = glm::vec<size, double>(value.x);
    return;
  }
  if (!json.is(JsonKind::array) || json.size() != size) {
    json.fail_expected(fmt::format("{}a list of {} numbers", range.repeats ? "a number or " : "", size));
  }
  int axis = 0;
  for (const Json item : json) read_value(item, range, value[axis++]);
}
template void read_value(Json, const Range&, glm::dvec2&);
template void read_value(Json, const Range&, glm::dvec3&);

glm::dmat4 read_matrix(Json json) {
  if (!json.is(JsonKind::array) || json.size() != 4) json.fail_expected("4 rows of 4 numbers");
  glm::dmat4 rows;
  int index = 0;
  for (const Json row : json) read_value(row, coordinates, rows[index++]);
  // A matrix that a program has inverted in floats is seldom exact.
  if (glm::distance(rows[3], glm::dvec4(0, 0, 0, 1)) > 1e-4) {
    json.fail("the last row of a matrix must be [0, 0, 0, 1]: is it transposed?");
  }
  const glm::dmat4 matrix = glm::transpose(rows);
  const glm::dmat3 axes(matrix);
  if (std::abs(glm::determinant(axes)) <= 1e-12 * glm::length(axes[0]) * glm::length(axes[1]) * glm::length(axes[2])) {
    json.fail("this matrix is singular: it flattens space");
  }
  return matrix;
}

std::array<Json, 2> read_pair(Json json, std::string_view form) {
  if (!json.is(JsonKind::array) || json.size() != 2) json.fail_expected(form);
  return {*json.begin(), *++json.begin()};
}

std::size_t read_name(Json json, std::string_view noun, std::span<const std::string_view> names) {
  const auto found = std::ranges::find(names, json.string());
  if (found == names.end()) fail_unknown(json, noun, names);
  return found - names.begin();
}

void fail_unknown(Json json, std::string_view noun, std::span<const std::string_view> names) {
  const std::string unknown = fmt::format("unknown {} {}", noun, in_quotes(json.string()));
  if (names.empty()) json.fail(unknown + "; none is defined");
  const auto distance = [&](std::string_view name) {
    // "filename" is nearer to "file" than to anything that merely has its length.
    const bool part =
        name.size() > 2 && json.string().size() > 2 &&
        (json.string().starts_with(name) || name.starts_with(json.string()) || name.ends_with(json.string()));
    return std::min(2 * edit_distance(json.string(), name), part ? 3 : std::string_view::npos);
  };
  std::string cause = fmt::format("{}; did you mean {}?", unknown, in_quotes(std::ranges::min(names, {}, distance)));
  if (names.size() > 1 && names.size() <= most_keys) {
    cause += " Known here:";
    for (const std::string_view name : names) cause += " " + in_quotes(name);
  }
  json.fail(cause);
}

}  // namespace cutrace::scene_file
