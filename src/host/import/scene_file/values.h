// Numbers, vectors and names, each checked against what its key allows.
#pragma once

#include <array>
#include <glm/glm.hpp>
#include <span>
#include <string_view>

#include "host/import/scene_file/json_tree.h"
#include "host/scene/range.h"

namespace cutrace::scene_file {

/// The most keys that one kind of object has. A message lists up to this many known names.
inline constexpr std::size_t most_keys = 48;

void read_value(Json json, const Range& range, bool& value);
void read_value(Json json, const Range& range, int& value);
void read_value(Json json, const Range& range, double& value);
template <int size>
void read_value(Json json, const Range& range, glm::vec<size, double>& value);

/// Reads 4 rows, and refuses a matrix that is not affine or has no inverse.
glm::dmat4 read_matrix(Json json);

/// The items of a list of two, which messages describe as `form`.
std::array<Json, 2> read_pair(Json json, std::string_view form);

/// The place of a string among `names`. `noun` says what they are names of.
std::size_t read_name(Json json, std::string_view noun, std::span<const std::string_view> names);

/// Fails at a string that is none of `names`, and offers the nearest.
[[noreturn]] void fail_unknown(Json json, std::string_view noun, std::span<const std::string_view> names);

}  // namespace cutrace::scene_file
