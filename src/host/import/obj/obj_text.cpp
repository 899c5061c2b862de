#include "host/import/obj/obj_text.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <glm/gtc/type_precision.hpp>
#include <numeric>

#include "host/import/each_in_parallel.h"
#include "host/import/words.h"
#include "host/system/fail.h"
#include "host/system/limits.h"

namespace cutrace {
namespace {

/// The numbers of positions, uvs and normals, in the order of a corner's indices.
using VertexCounts = glm::i64vec3;

VertexCounts count_vertices(std::string_view part) {
  VertexCounts counts(0);
  for (Statements statement(part); statement.advance();) {
    counts += VertexCounts(statement.keyword() == "v", statement.keyword() == "vt", statement.keyword() == "vn");
  }
  return counts;
}

/// Whether the last corner of a face stops short of the first one's form, as in "1/1/1 2/2/2 3/".
bool ends_within_corner(std::string_view corners) {
  const std::string_view last = corners.substr(corners.find_last_of(" \t") + 1);
  const std::string_view first = take_word(corners);
  return std::ranges::count(last, '/') < std::ranges::count(first, '/') ||
         (last.ends_with('/') && !first.ends_with('/'));
}

/// Reads one part of the text. Its vertices go to their places in the file's lists, after those of the earlier parts.
class ObjPartReader {
 public:
  ObjPartReader(const StatementText& text, std::string_view part, VertexCounts before, ObjText& obj)
      : text_(text), statement_(part), read_(before), obj_(obj) {}

  ObjPart read() {
    while (statement_.advance()) {
      const std::string_view keyword = statement_.keyword();
      if (keyword == "f") read_face();
      if (keyword == "v") obj_.positions[read_.x++] = read_vector(3);
      if (keyword == "vt") obj_.uvs[read_.y++] = read_vector(1);
      if (keyword == "vn") obj_.normals[read_.z++] = read_vector(3);
      if (keyword == "usemtl" || keyword == "s" || keyword == "mtllib") {
        part_.runs.push_back({std::string(keyword), std::string(statement_.arguments())});
      }
    }
    return std::move(part_);
  }

 private:
  [[noreturn]] void refuse(const std::string& cause) const {
    fail("{}: {}{}", text_.place(statement_.start()), statement_.unfinished() ? "the file is cut short: " : "", cause);
  }

  /// Returns the statement's first three numbers. After a position, the next three are its colour.
  glm::dvec3 read_vector(int least) {
    glm::dvec3 vector(0);
    glm::vec3 color(0);
    int count = 0;
    for (std::string_view rest = statement_.arguments(), word; !(word = take_word(rest)).empty(); ++count) {
      const std::optional<double> value = parse_number(word);
      if (!value) refuse(fmt::format("'{}' is not a number", printable(word)));
      if (count < 3) vector[count] = std::isfinite(*value) ? round_like_tinyobjloader(word) : HUGE_VAL;
      if (count >= 3 && count < 6) color[count - 3] = static_cast<float>(*value);
    }
    if (count < least) refuse(fmt::format("'{}' needs {} numbers", statement_.keyword(), least));
    if (count >= 6 && statement_.keyword() == "v") {
      obj_.colors[read_.x] = color;
      part_.has_colors = true;
    }
    return vector;
  }

  /// Reads "position/uv/normal". An index that is left out is 0.
  [[nodiscard]] glm::ivec3 read_corner(std::string_view word) const {
    glm::ivec3 indices(0);
    for (int i = 0; i < 3 && !word.empty(); ++i) {
      if (word.starts_with('+')) word.remove_prefix(1);
      const auto [end, error] = std::from_chars(word.begin(), word.end(), indices[i]);
      if (error == std::errc::result_out_of_range) refuse("an index is out of range");
      word = {end != word.end() && *end == '/' ? end + 1 : end, word.end()};
    }
    if (!word.empty()) refuse(fmt::format("'{}' is not a list of vertices", printable(statement_.arguments())));
    return indices;
  }

  /// An index of 0 names nothing, and a negative one counts back from the last that was read.
  [[nodiscard]] std::int32_t resolve(int index, std::int64_t read, std::int64_t total, std::string_view kind) const {
    const std::int64_t place = index < 0 ? read + index : index - 1;
    if (index != 0 && (place < 0 || place >= total)) {
      refuse(fmt::format("{} {} is out of range: there are {}", kind, index, index < 0 ? read : total));
    }
    return static_cast<std::int32_t>(place);
  }

  void read_face() {
    corners_.clear();
    for (std::string_view rest = statement_.arguments(), word; !(word = take_word(rest)).empty();) {
      corners_.push_back(read_corner(word));
    }
    if (statement_.unfinished() && (corners_.size() < 3 || ends_within_corner(statement_.arguments()))) {
      refuse("a face is not whole");
    }
    if (corners_.size() > limits::polygon_corners) {
      refuse(fmt::format("a face of {} corners is past the limit of {}", corners_.size(), limits::polygon_corners));
    }
    if (corners_.size() < 3) {
      ++part_.short_faces;
      return;
    }
    part_.runs.back().sizes.push_back(corners_.size());
    for (const glm::ivec3& corner : corners_) {
      if (corner.x == 0) refuse("vertex 0 is out of range: they count from 1");
      // Some exporters write all three indices though they write no such list.
      part_.runs.back().corners.push_back(
          {resolve(corner.x, read_.x, std::ssize(obj_.positions), "vertex"),
           obj_.uvs.empty() ? -1 : resolve(corner.y, read_.y, std::ssize(obj_.uvs), "texture coordinate"),
           obj_.normals.empty() ? -1 : resolve(corner.z, read_.z, std::ssize(obj_.normals), "normal")});
    }
  }

  const StatementText& text_;
  Statements statement_;
  VertexCounts read_;
  ObjText& obj_;
  ObjPart part_;
  std::vector<glm::ivec3> corners_;  ///< The current face's indices, as written.
};

}  // namespace

ObjText parse_obj(const StatementText& text) {
  const std::vector<std::string_view> parts = text.parts(std::size_t{1} << 18);
  std::vector<VertexCounts> before(parts.size() + 1, VertexCounts(0));
  each_in_parallel(parts.size(), [&](std::size_t i) { before[i + 1] = count_vertices(parts[i]); });
  std::partial_sum(before.begin(), before.end(), before.begin());

  ObjText obj;
  obj.positions.resize(before.back().x);
  obj.colors.resize(before.back().x, glm::vec3(-1));
  obj.uvs.resize(before.back().y);
  obj.normals.resize(before.back().z);
  obj.parts.resize(parts.size());
  each_in_parallel(parts.size(),
                   [&](std::size_t i) { obj.parts[i] = ObjPartReader(text, parts[i], before[i], obj).read(); });
  if (std::ranges::none_of(obj.parts, &ObjPart::has_colors)) obj.colors = std::vector<glm::vec3>();
  return obj;
}

}  // namespace cutrace
