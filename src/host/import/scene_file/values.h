// Numbers, vectors and names, each checked against what its key allows.
#pragma once

#include <array>
#include <glm/glm.hpp>
#include <span>
#include <string_view>

#include "host/import/scene_file/json_tree.h"

namespace cutrace::scene_file {

/// The square of anything larger would overflow the floats that a device computes in.
inline constexpr double largest_number = 1e18;

struct Range {
  double min = -largest_number;
  double max = largest_number;
  bool open = false;    ///< The ends themselves are not allowed.
  bool repeats = true;  ///< In a vector, one number may stand for all.
};

inline constexpr Range any_number{};
inline constexpr Range coordinates{.repeats = false};
inline constexpr Range not_negative{.min = 0};
inline constexpr Range positive{.min = 0, .open = true};
inline constexpr Range zero_to_one{.min = 0, .max = 1};

void read_value(Json json, const Range& range, bool& value);
void read_value(Json json, const Range& range, int& value);
void read_value(Json json, const Range& range, double& value);
void read_value(Json json, const Range& range, glm::dvec2& value);
void read_value(Json json, const Range& range, glm::dvec3& value);

/// The items of a list of two, which messages describe as `form`.
std::array<Json, 2> read_pair(Json json, std::string_view form);

/// The place of a string among `names`. `noun` says what they are names of.
std::size_t read_name(Json json, std::string_view noun, std::span<const std::string_view> names);

/// Fails at a string that is none of `names`, and offers the nearest.
[[noreturn]] void fail_unknown(Json json, std::string_view noun, std::span<const std::string_view> names);

}  // namespace cutrace::scene_file
