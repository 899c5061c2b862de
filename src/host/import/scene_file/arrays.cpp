#include "host/import/scene_file/arrays.h"

#include <fmt/ranges.h>

#include <cmath>
#include <limits>

#include "host/import/geometry/vertices.h"
#include "host/import/image/decoders.h"

namespace cutrace::scene_file {
namespace {

/// Returns null if the value is not the name of an array.
const Array* find_array(Json name) {
  if (name.arrays() == nullptr || !name.is(JsonKind::string)) return nullptr;
  const auto found = name.arrays()->find(name.string());
  return found != name.arrays()->end() ? &found->second : nullptr;
}

[[noreturn]] void fail_shape(Json name, const Array& array, std::string_view wanted) {
  name.fail(fmt::format("expected an array of {}, found one of shape ({})", wanted, fmt::join(array.shape, ", ")));
}

/// Returns the first of the values that is outside the range or is not a number, or null.
template <class Value>
const Value* find_outside(std::span<const Value> values, const Range& range) {
  const auto outside = [&](Value value) { return !(value >= range.min) | !(value <= range.max); };
  // Counting is vectorised, and searching is not.
  return std::ranges::count_if(values, outside) > 0 ? &*std::ranges::find_if(values, outside) : nullptr;
}

/// Reads rows of at least `least` numbers. What a row lacks is 1, which is the alpha of a colour.
template <class Row>
std::vector<Row> read_rows(Json json, const Range& range, int least = Row::length()) {
  using Number = typename Row::value_type;
  constexpr bool whole = std::is_integral_v<Number>;
  const auto fits = [&](std::size_t size) { return std::cmp_greater_equal(size, least) && size <= Row::length(); };
  const std::string columns = least < Row::length() ? fmt::format("{} or {}", least, least + 1) : std::to_string(least);
  std::vector<Row> rows;
  const Array* array = find_array(json);
  if (array == nullptr) {
    for (const Json item : json.expect(JsonKind::array)) {
      if (!item.is(JsonKind::array) || !fits(item.size())) item.fail_expected("a list of " + columns + " numbers");
      Row& row = rows.emplace_back(1);
      for (int column = 0; const Json number : item) {
        std::conditional_t<whole, int, double> value = 0;
        read_value(number, range, value);
        row[column++] = static_cast<Number>(value);
      }
    }
    return rows;
  }
  if (array->shape.size() != 2 || !fits(array->shape[1])) fail_shape(json, *array, "N x " + columns);
  const std::size_t width = array->shape[1];
  const auto copy = [&]<class Value>(std::span<const Value> values) {
    if (whole && !std::is_integral_v<Value>) json.fail("expected an array of integers, found one of floats");
    if (const Value* fault = find_outside(values, range)) {
      json.fail(fmt::format("row {} holds {}, where a number from {} to {} is expected",
                            (fault - values.data()) / width, *fault, range.min, range.max));
    }
    rows.assign(array->shape[0], Row(1));
    for (std::size_t i = 0; i < rows.size(); ++i) {
      for (int k = 0; k < Row::length(); ++k) {
        if (std::cmp_less(k, width)) rows[i][k] = static_cast<Number>(values[i * width + k]);
      }
    }
  };
  std::visit(copy, array->values);
  return rows;
}

/// Bytes are sRGB, as in a PLY.
std::vector<glm::vec4> read_colors(Json json) {
  const Array* array = find_array(json);
  const bool bytes = array != nullptr && holds_alternative<std::span<const std::uint8_t>>(array->values);
  std::vector colors = read_rows<glm::vec4>(json, {0, bytes ? 255.0 : 1.0}, 3);
  if (!bytes) return colors;
  const glm::vec4 full(255, 255, 255, array->shape[1] == 4 ? 255 : 1);
  for (glm::vec4& color : colors) color = linear_from_srgb(color / full);
  return colors;
}

const Array& image_array(Json name) {
  const Array* array = find_array(name);
  if (array == nullptr) name.fail_expected(R"(an array; the name of a file goes under "file")");
  const std::vector<std::size_t>& shape = array->shape;
  if (shape.size() != 2 && (shape.size() != 3 || shape[2] < 1 || shape[2] > 4))
    fail_shape(name, *array, "height x width, or of height x width x 1 to 4 channels");
  try {
    check_image_size(static_cast<std::int64_t>(shape[1]), static_cast<std::int64_t>(shape[0]), limits::image_pixels,
                     "this array");
  } catch (const Error& error) {
    name.fail(error.what());
  }
  const auto is_channel = []<class Value>(std::span<const Value>) {
    return !std::is_integral_v<Value> || sizeof(Value) <= 2;
  };
  if (!std::visit(is_channel, array->values)) name.fail("an image must be of uint8, uint16 or floats");
  return *array;
}

/// One channel is grey, and two are grey and alpha.
template <class Channel>
Raster<glm::vec<4, Channel>> read_pixels(Json name, const Array& array) {
  const auto values = std::get<std::span<const Channel>>(array.values);
  const std::size_t channels = array.shape.size() == 3 ? array.shape[2] : 1;
  if (const Channel* fault = std::is_integral_v<Channel> ? nullptr : find_outside(values, any_number)) {
    const std::size_t pixel = (fault - values.data()) / channels;
    name.fail(fmt::format("row {}, column {} holds {}", pixel / array.shape[1], pixel % array.shape[1], *fault));
  }
  const Channel opaque = std::is_integral_v<Channel> ? std::numeric_limits<Channel>::max() : 1;
  const std::size_t step = channels >= 3 ? 1 : 0;
  Raster<glm::vec<4, Channel>> raster{static_cast<int>(array.shape[1]), static_cast<int>(array.shape[0])};
  raster.pixels.reserve(values.size() / channels);
  for (std::size_t i = 0; i < values.size(); i += channels) {
    raster.pixels.emplace_back(values[i], values[i + step], values[i + 2 * step],
                               channels % 2 == 0 ? values[i + channels - 1] : opaque);
  }
  return raster;
}

}  // namespace

MeshArrays::MeshArrays(Fields& fields)
    : positions(fields.find("positions")),
      triangles(fields.find("triangles")),
      normals(fields.find("normals")),
      uvs(fields.find("uvs")),
      colors(fields.find("colors")) {}

Mesh MeshArrays::read(bool smooth) const {
  Mesh mesh{.positions = read_rows<glm::vec3>(*positions, any_number)};
  const std::size_t count = mesh.positions.size();
  mesh.triangles = read_rows<glm::uvec3>(*triangles, {0, std::min(static_cast<double>(count) - 1, 2e9)});
  const auto for_each_position = [&](Json json, auto rows) {
    if (rows.size() != count) json.fail(fmt::format("there are {} of these for {} positions", rows.size(), count));
    return rows;
  };
  if (normals) mesh.normals = for_each_position(*normals, read_rows<glm::vec3>(*normals, any_number));
  if (uvs) mesh.uvs = for_each_position(*uvs, read_rows<glm::vec2>(*uvs, any_number));
  if (colors) mesh.colors = for_each_position(*colors, read_colors(*colors));
  for (glm::vec3& normal : mesh.normals) normal = unit_or_zero(normal);
  if (smooth) smooth_normals(mesh, welded_vertices(mesh));
  return mesh;
}

ImageSource::ImageSource(Fields& fields)
    : file(fields.find("file")), image(fields.has_arrays() ? fields.find("image") : std::nullopt) {}

void ImageSource::finish(const Fields& fields) const {
  fields.finish({image ? "image" : "file"});
  if (file && image) image->fail(R"(give "file" or "image", not both)");
}

Bitmap read_bitmap_array(Json name, BitDepth depth) {
  const Array& array = image_array(name);
  if (holds_alternative<std::span<const float>>(array.values)) return linear_bitmap(read_pixels<float>(name, array));
  if (holds_alternative<std::span<const std::uint16_t>>(array.values))
    return wide_bitmap(read_pixels<std::uint16_t>(name, array), depth);
  Raster<glm::u8vec4> bytes = read_pixels<std::uint8_t>(name, array);
  return {bytes.width, bytes.height, std::move(bytes.pixels)};
}

Image read_sky_array(Json name) {
  const Array& array = image_array(name);
  if (!holds_alternative<std::span<const float>>(array.values))
    return linear_image(read_bitmap_array(name, BitDepth::eight));
  Image image = read_pixels<float>(name, array);
  for (glm::vec4& pixel : image.pixels)
    pixel = glm::vec4(glm::max(glm::vec3(pixel), 0.0F), 1) * glm::clamp(pixel.w, 0.0F, 1.0F);
  return image;
}

}  // namespace cutrace::scene_file
