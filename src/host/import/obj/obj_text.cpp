#include "host/import/obj/obj_text.h"

#include <tiny_obj_loader.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <glm/gtc/type_precision.hpp>
#include <istream>
#include <mutex>
#include <numeric>
#include <span>

#include "host/import/each_in_parallel.h"
#include "host/import/words.h"
#include "host/system/fail.h"
#include "host/system/limits.h"

namespace cutrace {
namespace {

/// The numbers of positions, uvs and normals, in the order of a corner's indices, and then the number of faces.
using StatementCounts = glm::i64vec4;

StatementCounts count_statements(std::string_view part) {
  StatementCounts counts(0);
  for (Statements statement(part); statement.advance();) {
    const std::string_view keyword = statement.keyword();
    counts += StatementCounts(keyword == "v", keyword == "vt", keyword == "vn", keyword == "f");
  }
  return counts;
}

struct WordScan {
  int words = 0;
  bool plain = true;  ///< Whether it holds only what tinyobjloader is sure to read rightly.
};

/// Counts the words of a statement's arguments. `mark` is the point of a number, or the slash of a corner.
WordScan scan_words(std::string_view text, char mark) {
  int words = text.empty() ? 0 : 1;
  int odd = 0;
  for (const char letter : text) {
    odd += static_cast<int>((letter < '0' || letter > '9') && letter != ' ' && letter != '-' && letter != mark);
  }
  for (std::size_t i = 1; i < text.size(); ++i) {
    words += static_cast<int>(text[i - 1] <= ' ') & static_cast<int>(text[i] > ' ');
    odd +=
        static_cast<int>(text[i] == '-') & static_cast<int>(text[i - 1] > ' ') & static_cast<int>(text[i - 1] != '/');
  }
  return {words, odd == 0};
}

/// Whether any one word has two decimal points.
bool has_two_points(std::string_view text) {
  int points = 0;
  for (const char letter : text) {
    points = letter == ' ' ? 0 : points + static_cast<int>(letter == '.');
    if (points > 1) return true;
  }
  return false;
}

/// Whether the last corner of a face stops short of the first one's form, as in "1/1/1 2/2/2 3/".
bool ends_within_corner(std::string_view corners) {
  const std::string_view last = corners.substr(corners.find_last_of(" \t") + 1);
  const std::string_view first = take_word(corners);
  return std::ranges::count(last, '/') < std::ranges::count(first, '/') ||
         (last.ends_with('/') && !first.ends_with('/'));
}

/// Reads one part of the text with tinyobjloader, to which it hands one checked statement at a time: left to itself,
/// that reads any word that is not a number as 0, and knows no line's number. The vertices go to their places in the
/// file's lists, after those of the earlier parts.
class ObjPartReader : std::streambuf {
 public:
  ObjPartReader(const StatementText& text, std::string_view part, StatementCounts before, ObjText& obj,
                std::once_flag& colors_made)
      : text_(text), statement_(part), read_(before), obj_(obj), colors_made_(colors_made) {}

  ObjPart read(std::size_t face_count) {
    part_.runs[0].corners.reserve(3 * face_count);
    part_.runs[0].sizes.reserve(face_count);
    static constexpr auto self = [](void* user) { return static_cast<ObjPartReader*>(user); };
    tinyobj::callback_t callbacks;
    callbacks.vertex_cb = [](void* user, double x, double y, double z, double /*w*/) {
      self(user)->obj_.positions[self(user)->read_.x++] = {x, y, z};
    };
    callbacks.texcoord_cb = [](void* user, double u, double v, double /*w*/) {
      self(user)->obj_.uvs[self(user)->read_.y++] = {u, v};
    };
    callbacks.normal_cb = [](void* user, double x, double y, double z) {
      self(user)->obj_.normals[self(user)->read_.z++] = {x, y, z};
    };
    callbacks.index_cb = [](void* user, tinyobj::index_t* corners, int count) {
      self(user)->add_face({corners, static_cast<std::size_t>(count)});
    };
    std::istream stream(this);
    stream.exceptions(std::ios::badbit);
    tinyobj::LoadObjWithCallback(stream, callbacks, this);
    return std::move(part_);
  }

 private:
  int_type underflow() override {
    while (statement_.advance()) {
      const std::string_view keyword = statement_.keyword();
      line_.assign(keyword).push_back(' ');
      if (keyword == "f") {
        if (!copy_corners()) continue;
      } else if (keyword == "v" || keyword == "vn" || keyword == "vt") {
        copy_numbers(keyword == "vt" ? 1 : 3);
      } else {
        part_.has_points |= keyword == "p";
        part_.has_lines |= keyword == "l";
        if (keyword == "usemtl" || keyword == "s" || keyword == "mtllib") {
          part_.runs.push_back({std::string(keyword), std::string(statement_.arguments())});
        }
        continue;
      }
      line_.push_back('\n');
      setg(line_.data(), line_.data(), line_.data() + line_.size());
      return line_[0];
    }
    return traits_type::eof();
  }

  [[noreturn]] void refuse(const std::string& cause) const {
    fail("{}: {}{}", text_.place(statement_.start()), statement_.unfinished() ? "the file is cut short: " : "", cause);
  }

  [[nodiscard]] double number(std::string_view word) const {
    const std::optional<double> value = parse_number(word);
    if (!value) refuse(fmt::format("'{}' is not a number", printable(word)));
    return *value;
  }

  /// Adds the numbers of a vertex to the line. The three that may follow a position are its colour.
  void copy_numbers(int least) {
    std::string_view rest = statement_.arguments();
    const WordScan scan = scan_words(rest, '.');
    if (scan.plain && !has_two_points(rest)) {
      line_ += rest;
    } else {
      for (std::string_view word = take_word(rest); !word.empty(); word = take_word(rest)) {
        // tinyobjloader has no word for what is not finite, but an overflow gives infinity.
        if (!std::isfinite(number(word))) word = "1e999";
        line_.append(word).push_back(' ');
      }
      std::ranges::replace(line_, ',', '.');
    }
    if (scan.words < least) refuse(fmt::format("'{}' needs {} numbers", statement_.keyword(), least));
    if (scan.words >= 6 && statement_.keyword() == "v") {
      std::call_once(colors_made_, [&] { obj_.colors.resize(obj_.positions.size(), glm::vec3(-1)); });
      rest = statement_.arguments();
      for (int i = 0; i < 3; ++i) take_word(rest);
      for (int i = 0; i < 3; ++i) obj_.colors[read_.x][i] = static_cast<float>(number(take_word(rest)));
    }
  }

  /// Adds the corners of a face to the line, and returns false if they are too few to draw.
  bool copy_corners() {
    const std::string_view corners = statement_.arguments();
    const WordScan scan = scan_words(corners, '/');
    if (!scan.plain && corners.find_first_not_of("0123456789/+- \t") != std::string_view::npos) {
      refuse(fmt::format("'{}' is not a list of vertices", printable(corners)));
    }
    // An index of ten digits could wrap round.
    if (std::search_n(corners.begin(), corners.end(), 10, '0', std::greater_equal()) != corners.end()) {
      refuse("an index is out of range");
    }
    if (statement_.unfinished() && (scan.words < 3 || ends_within_corner(corners))) refuse("a face is not whole");
    if (static_cast<std::size_t>(scan.words) > limits::polygon_corners) {
      refuse(fmt::format("a face of {} corners is past the limit of {}", scan.words, limits::polygon_corners));
    }
    part_.short_faces += static_cast<std::size_t>(scan.words < 3);
    line_ += corners;
    return scan.words >= 3;
  }

  /// An index of 0 names nothing, and a negative one counts back from the last that was read.
  [[nodiscard]] std::int32_t resolve(int index, std::size_t read, std::size_t total, std::string_view kind) const {
    const std::int64_t place = index < 0 ? static_cast<std::int64_t>(read) + index : index - 1;
    if (index != 0 && (place < 0 || place >= static_cast<std::int64_t>(total))) {
      refuse(fmt::format("{} {} is out of range: there are {}", kind, index, index < 0 ? read : total));
    }
    return static_cast<std::int32_t>(place);
  }

  void add_face(std::span<const tinyobj::index_t> indices) {
    if (indices.size() < 3) refuse("a face needs 3 corners");
    part_.runs.back().sizes.push_back(indices.size());
    for (const tinyobj::index_t& index : indices) {
      if (index.vertex_index == 0) refuse("vertex 0 is out of range: they count from 1");
      // Some exporters write all three indices though they write no such list.
      part_.runs.back().corners.push_back(
          {resolve(index.vertex_index, read_.x, obj_.positions.size(), "vertex"),
           obj_.uvs.empty() ? -1 : resolve(index.texcoord_index, read_.y, obj_.uvs.size(), "texture coordinate"),
           obj_.normals.empty() ? -1 : resolve(index.normal_index, read_.z, obj_.normals.size(), "normal")});
    }
  }

  const StatementText& text_;
  Statements statement_;
  StatementCounts read_;
  ObjText& obj_;
  std::once_flag& colors_made_;  ///< The first part that meets a colour makes the list.
  ObjPart part_;
  std::string line_;  ///< The statement that tinyobjloader is reading.
};

}  // namespace

ObjText parse_obj(const StatementText& text) {
  const std::vector<std::string_view> parts = text.parts(std::size_t{1} << 18);
  std::vector<StatementCounts> before(parts.size() + 1, StatementCounts(0));
  each_in_parallel(parts.size(), [&](std::size_t i) { before[i + 1] = count_statements(parts[i]); });
  std::partial_sum(before.begin(), before.end(), before.begin());

  ObjText obj{.face_count = static_cast<std::size_t>(before.back().w)};
  if (obj.face_count == 0) return obj;
  obj.positions.resize(before.back().x);
  obj.uvs.resize(before.back().y);
  obj.normals.resize(before.back().z);
  obj.parts.resize(parts.size());
  std::once_flag colors_made;
  each_in_parallel(parts.size(), [&](std::size_t i) {
    obj.parts[i] = ObjPartReader(text, parts[i], before[i], obj, colors_made).read(before[i + 1].w - before[i].w);
  });
  return obj;
}

}  // namespace cutrace
