#include "host/import/obj/obj_text.h"

#include <tbb/parallel_for.h>
#include <tiny_obj_loader.h>

#include <algorithm>
#include <cmath>
#include <istream>

#include "host/import/each_in_parallel.h"
#include "host/import/words.h"
#include "host/system/fail.h"
#include "host/system/limits.h"

namespace cutrace {
namespace {

struct VertexCounts {
  std::size_t positions = 0;
  std::size_t uvs = 0;
  std::size_t normals = 0;
  std::size_t faces = 0;
  bool colors = false;
};

struct WordScan {
  int words = 0;
  bool plain = true;  ///< Nothing but what tinyobjloader is sure to read rightly.
};

/// `mark` is the point of a number, or the slash of a corner.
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

/// Whether one word has.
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

VertexCounts count_vertices(std::string_view part) {
  constexpr std::size_t shortest_with_colors = 11;
  VertexCounts counts;
  for (Statements statement(part); statement.advance();) {
    const std::string_view keyword = statement.keyword();
    const std::string_view numbers = statement.arguments();
    if (keyword == "v") {
      ++counts.positions;
      counts.colors = counts.colors || (numbers.size() >= shortest_with_colors && scan_words(numbers, '.').words >= 6);
    }
    counts.uvs += static_cast<std::size_t>(keyword == "vt");
    counts.normals += static_cast<std::size_t>(keyword == "vn");
    counts.faces += static_cast<std::size_t>(keyword == "f");
  }
  return counts;
}

/// Hands tinyobjloader one clean statement of geometry at a time, and stores what it reads in each. Left to itself it
/// reads any word that is not a number as 0, and knows no line's number.
class ObjPartReader : std::streambuf {
 public:
  ObjPartReader(const StatementText& text, std::string_view part, VertexCounts before, ObjText& obj, ObjPart& faces)
      : text_(text), statement_(part), read_(before), obj_(obj), faces_(faces) {}

  void read() {
    static constexpr auto self = [](void* user) { return static_cast<ObjPartReader*>(user); };
    tinyobj::callback_t callbacks;
    callbacks.vertex_cb = [](void* user, double x, double y, double z, double /*w*/) {
      self(user)->obj_.positions[self(user)->read_.positions++] = {x, y, z};
    };
    callbacks.texcoord_cb = [](void* user, double u, double v, double /*w*/) {
      self(user)->obj_.uvs[self(user)->read_.uvs++] = {u, v};
    };
    callbacks.normal_cb = [](void* user, double x, double y, double z) {
      self(user)->obj_.normals[self(user)->read_.normals++] = {x, y, z};
    };
    callbacks.index_cb = [](void* user, tinyobj::index_t* corners, int count) {
      self(user)->add_face({corners, static_cast<std::size_t>(count)});
    };
    std::istream stream(this);
    stream.exceptions(std::ios::badbit);
    tinyobj::LoadObjWithCallback(stream, callbacks, this);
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
        if (keyword == "usemtl" || keyword == "s" || keyword == "mtllib") {
          faces_.settings.push_back(
              {faces_.corners.size() / 3, std::string(keyword), std::string(statement_.arguments())});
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
      rest = statement_.arguments();
      for (int i = 0; i < 3; ++i) take_word(rest);
      for (int i = 0; i < 3; ++i) obj_.colors[read_.positions][i] = static_cast<float>(number(take_word(rest)));
    }
  }

  bool copy_corners() {
    const std::string_view corners = statement_.arguments();
    const WordScan scan = scan_words(corners, '/');
    if (!scan.plain && corners.find_first_not_of("0123456789/+- \t") != std::string_view::npos) {
      refuse(fmt::format("'{}' is not a list of vertices", printable(corners)));
    }
    int digits = 0;
    for (const char letter : corners) {
      digits = letter >= '0' ? digits + 1 : 0;
      if (digits > 9) refuse("an index is out of range");  // It would wrap round.
    }
    if (statement_.unfinished() && (scan.words < 3 || ends_within_corner(corners))) refuse("a face is not whole");
    if (static_cast<std::size_t>(scan.words) > limits::polygon_corners) {
      refuse(fmt::format("a face of {} corners is past the limit of {}", scan.words, limits::polygon_corners));
    }
    faces_.short_faces += static_cast<std::size_t>(scan.words < 3);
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

  [[nodiscard]] ObjCorner resolve(const tinyobj::index_t& index) const {
    if (index.vertex_index == 0) refuse("vertex 0 is out of range: they count from 1");
    // Some exporters write all three indices though they write no such list.
    return {resolve(index.vertex_index, read_.positions, obj_.positions.size(), "vertex"),
            obj_.uvs.empty() ? -1 : resolve(index.texcoord_index, read_.uvs, obj_.uvs.size(), "texture coordinate"),
            obj_.normals.empty() ? -1 : resolve(index.normal_index, read_.normals, obj_.normals.size(), "normal")};
  }

  void add_face(std::span<const tinyobj::index_t> indices) {
    if (indices.size() < 3) refuse("a face needs 3 corners");
    if (indices.size() > 3) {
      faces_.polygons.push_back(
          {static_cast<std::uint32_t>(faces_.corners.size() / 3), static_cast<std::uint32_t>(indices.size())});
    }
    const ObjCorner first = resolve(indices[0]);
    ObjCorner last = resolve(indices[1]);
    for (const tinyobj::index_t& index : indices.subspan(2)) {
      faces_.corners.push_back(first);
      faces_.corners.push_back(last);
      last = resolve(index);
      faces_.corners.push_back(last);
    }
  }

  const StatementText& text_;
  Statements statement_;
  VertexCounts read_;
  ObjText& obj_;
  ObjPart& faces_;
  std::string line_;
};

}  // namespace

ObjText parse_obj(const StatementText& text) {
  const std::vector<std::string_view> parts = text.parts(std::size_t{1} << 18);
  std::vector<VertexCounts> counts(parts.size());
  tbb::parallel_for(std::size_t{0}, parts.size(), [&](std::size_t i) { counts[i] = count_vertices(parts[i]); });
  std::vector<VertexCounts> before;
  VertexCounts total;
  for (const VertexCounts& own : counts) {
    before.push_back(total);
    total = {total.positions + own.positions, total.uvs + own.uvs, total.normals + own.normals, total.faces + own.faces,
             total.colors || own.colors};
  }

  ObjText obj;
  if (total.faces == 0) return obj;
  obj.positions.resize(total.positions);
  obj.colors.resize(total.colors ? total.positions : 0, glm::vec3(-1));
  obj.uvs.resize(total.uvs);
  obj.normals.resize(total.normals);
  obj.parts.resize(parts.size());
  each_in_parallel(parts.size(), [&](std::size_t i) {
    obj.parts[i].corners.reserve(3 * counts[i].faces);
    ObjPartReader(text, parts[i], before[i], obj, obj.parts[i]).read();
  });
  return obj;
}

}  // namespace cutrace
