#include "host/import/assimp/ply_survey.h"

#include <array>
#include <cmath>
#include <set>

#include "host/import/assimp/ply_header.h"
#include "host/import/words.h"

namespace cutrace {
namespace {

class PlySurveyor {
 public:
  PlySurveyor(std::string_view bytes, const Import& import)
      : rest_(bytes), import_(import), header_(take_ply_header(rest_, import)) {}

  PlySurvey run() {
    const PlyElement& vertices = find_element("vertex", ply_x);
    const PlyElement& faces = find_element("face", ply_corners);
    std::string vertex_data;
    std::string face_data;
    for (const PlyElement& element : header_.elements) {
      const std::string_view start = rest_;
      read_element(element, &element == &vertices, &element == &faces, vertices.count);
      std::string data =
          is_text_ ? std::exchange(text_, {}) : std::string(start.substr(0, start.size() - rest_.size()));
      if (&element == &vertices)
        vertex_data = std::move(data);
      else if (&element == &faces)
        face_data = std::move(data);
    }
    if (is_text_ && parse_number(take_word(rest_))) import_.refuse("it holds more numbers than its header declares");
    // Assimp takes binary data that begins like the end of a line for a part of the header, so a letter comes first.
    survey_.plain = fmt::format("ply\nformat {} 1.0\n{}{}{}end_header\n{}", header_.format,
                                is_text_ ? "" : "element edge 1\nproperty uchar unused\n", declaration(vertices),
                                declaration(faces), is_text_ ? "" : "x");
    survey_.plain.append(vertex_data).append(face_data);
    survey_.faces = faces.count;
    survey_.textures = header_.textures;
    return std::move(survey_);
  }

 private:
  [[nodiscard]] const PlyElement& find_element(std::string_view name, PlyUse use) const {
    for (const PlyElement& element : header_.elements) {
      if (element.name == name && element.has(use) && element.count > 0) return element;
      if (element.name == "tristrips") import_.refuse("triangle strips in a PLY are not read");
    }
    import_.refuse("the file has no faces; points and lines are not drawn");
  }

  /// Hides from Assimp what the survey has gathered.
  static std::string declaration(const PlyElement& element) {
    static const std::set<std::string> shown{"x", "y", "z", "nx", "ny",        "nz",
                                             "u", "v", "s", "t",  "texture_u", "texture_v"};
    std::string text = fmt::format("element {} {}\n", element.name, element.count);
    for (const PlyProperty& property : element.properties) {
      if (property.length != nullptr) {
        text += fmt::format("property list {} {} {}\n", property.length->name, property.type->name,
                            property.use == ply_corners ? "vertex_indices" : "unused");
      } else {
        text += fmt::format("property {} {}\n", property.type->name,
                            shown.contains(property.name) ? property.name : "unused");
      }
    }
    return text;
  }

  [[noreturn]] void refuse(const std::string& cause) const {
    import_.refuse("{} {} of {}: {}", printable(element_->name), row_, element_->count, cause);
  }

  double take(const PlyType& type) {
    if (is_text_) return take_text(type);
    if (rest_.size() < type.size) refuse("the file is cut short");
    const char* bytes = rest_.data();
    rest_.remove_prefix(type.size);
    if (!is_big_endian_) return type.decode(bytes);
    std::array<char, 8> swapped{};
    std::reverse_copy(bytes, bytes + type.size, swapped.begin());
    return type.decode(swapped.data());
  }

  double take_text(const PlyType& type) {
    const std::string_view word = take_word(rest_);
    if (word.empty()) refuse("the file is cut short");
    const std::optional<double> value = parse_number(word);
    if (!value) refuse(fmt::format("'{}' is not a number", printable(word)));
    if (type.white != 1 && word.find_first_not_of("0123456789") != std::string_view::npos) {
      text_ += fmt::format("{:.0f} ", std::isfinite(*value) ? *value : 0);
    } else {
      text_.append(std::isfinite(*value) ? word : "0").push_back(' ');
    }
    return *value;
  }

  void read_list(const PlyProperty& property, bool is_face, std::size_t vertex_count) {
    const double length = take(*property.length);
    if (!(length >= 0 && length <= static_cast<double>(rest_.size()) && length == std::floor(length))) {
      refuse(fmt::format("the file is cut short: it cannot hold a list of {}", length));
    }
    for (std::size_t i = 0; i < static_cast<std::size_t>(length); ++i) {
      const double value = take(*property.type);
      if (!is_face) continue;
      if (property.use == ply_corners && !(value >= 0 && value < static_cast<double>(vertex_count))) {
        refuse(fmt::format("vertex {} is out of range: there are {}", value, vertex_count));
      }
      if (property.use == ply_uvs) {
        if (i % 2 == 0) survey_.corner_uvs.emplace_back(0);
        survey_.corner_uvs.back()[static_cast<int>(i % 2)] = static_cast<float>(value);
      }
    }
    if (property.use == ply_corners) corners_ += is_face ? static_cast<std::size_t>(length) : 0;
  }

  void read_element(const PlyElement& element, bool is_vertex, bool is_face, std::size_t vertex_count) {
    element_ = &element;
    const bool colored = element.has(ply_red) && element.has(ply_green) && element.has(ply_blue);
    const bool mapped = element.has(ply_uvs);
    const bool numbered = element.has(ply_texture);
    for (row_ = 0; row_ < element.count && !element.properties.empty(); ++row_) {
      std::array<double, ply_other + 1> row{};
      for (const PlyProperty& property : element.properties) {
        if (property.length != nullptr) {
          read_list(property, is_face, vertex_count);
        } else {
          const bool is_color = property.use >= ply_red && property.use <= ply_blue;
          row[property.use] = take(*property.type) / (is_color ? property.type->white : 1);
        }
      }
      if (is_text_) text_.push_back('\n');
      if (is_vertex) survey_.positions.emplace_back(row[ply_x], row[ply_y], row[ply_z]);
      if (colored && (is_vertex || is_face)) {
        (is_face ? survey_.face_colors : survey_.vertex_colors)
            .emplace_back(row[ply_red], row[ply_green], row[ply_blue]);
      }
      if (is_face && mapped) survey_.corner_uvs.resize(corners_, glm::vec2(0));
      if (is_face && numbered) survey_.face_textures.push_back(row[ply_texture]);
    }
  }

  std::string_view rest_;
  const Import& import_;
  PlyHeader header_;
  bool is_text_ = header_.format == "ascii";
  bool is_big_endian_ = header_.format == "binary_big_endian";
  const PlyElement* element_ = nullptr;
  std::size_t row_ = 0;
  std::size_t corners_ = 0;
  std::string text_;  ///< The element's rows so far, one to a line.
  PlySurvey survey_;
};

}  // namespace

PlySurvey survey_ply(std::string_view bytes, const Import& import) { return PlySurveyor(bytes, import).run(); }

}  // namespace cutrace
