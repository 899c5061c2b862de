#include "host/assimp/fbx/records.h"

#include <fmt/ranges.h>
#include <stb_image.h>

#include <algorithm>
#include <charconv>
#include <climits>
#include <cmath>
#include <cstring>

#include "host/import/words.h"
#include "host/system/limits.h"

namespace cutrace {
namespace {

constexpr std::string_view binary_signature{"Kaydara FBX Binary  \0\x1a\0", 23};
constexpr std::size_t array_header_size = 12;  // An array starts with its count, its compression and its size.

/// The bytes of each of the three sizes that start a binary record. Version 7.5 made them wider.
std::size_t size_width(std::uint32_t version) { return version >= 7500 ? 8 : 4; }

template <class T>
T read_as(std::string_view bytes) {
  T value{};
  bytes.copy(reinterpret_cast<char*>(&value), sizeof value);
  return value;
}

template <class T>
std::string_view bytes_in(const T& value, std::size_t size = sizeof(T)) {
  return {reinterpret_cast<const char*>(&value), size};
}

/// The size of a number by its type's letter, or 0 if the letter is no number's.
std::size_t number_size(char type) {
  if (type == 'B' || type == 'C' || type == 'Z') return 1;
  return type == 'Y' ? 2 : type == 'I' || type == 'F' ? 4 : type == 'L' || type == 'D' ? 8 : 0;
}

/// An array's letter is that of its items, in lower case.
char item_type(char array_type) { return static_cast<char>(array_type - 'a' + 'A'); }

double binary_number(char type, std::string_view bytes) {
  if (type == 'D') return read_as<double>(bytes);
  if (type == 'F') return read_as<float>(bytes);
  if (type == 'L') return static_cast<double>(read_as<std::int64_t>(bytes));
  if (type == 'I') return read_as<std::int32_t>(bytes);
  if (type == 'Y') return read_as<std::int16_t>(bytes);
  return number_size(type) == 1 ? read_as<std::uint8_t>(bytes) : 0;
}

/// Returns the bytes of an array's items, which lie in `inflated` if they were compressed. A damaged array has none.
std::string_view array_items(std::string_view raw, std::size_t item_size, std::string& inflated) {
  const std::string_view items = raw.substr(1 + array_header_size);
  if (read_as<std::uint32_t>(raw.substr(5)) == 0) return items;
  constexpr std::size_t best_deflate_ratio = 1032;
  const std::size_t size = read_as<std::uint32_t>(raw.substr(1)) * item_size;
  if (size > std::min<std::size_t>(items.size() * best_deflate_ratio, INT_MAX) || items.size() > INT_MAX) return {};
  inflated.resize(size);
  if (stbi_zlib_decode_buffer(inflated.data(), static_cast<int>(size), items.data(), static_cast<int>(items.size())) <
      0)
    return {};
  return inflated;
}

std::vector<double> binary_numbers(std::string_view raw) {
  const char type = item_type(raw[0]);
  const std::size_t item_size = number_size(type);
  if (item_size == 0) return {};
  std::string inflated;
  const std::string_view items = array_items(raw, item_size, inflated);
  std::vector<double> numbers(items.size() / item_size);
  for (std::size_t i = 0; i < numbers.size(); ++i) numbers[i] = binary_number(type, items.substr(i * item_size));
  return numbers;
}

/// Spells an array that is not compressed.
std::string binary_array(char type, std::string_view items) {
  std::string bytes(1, type);
  bytes.append(bytes_in(items.size() / number_size(item_type(type)), 4)).append(4, '\0');
  return bytes.append(bytes_in(items.size(), 4)).append(items);
}

/// Reverses each run of `size` bytes.
std::string swap_bytes(std::string_view bytes, std::size_t size) {
  std::string swapped(bytes);
  for (std::size_t at = 0; at + size <= swapped.size(); at += size)
    std::ranges::reverse(std::span(swapped).subspan(at, size));
  return swapped;
}

/// Spells a big-endian value as a little-endian one.
std::string little_endian_value(std::string_view raw) {
  const std::size_t item_size = number_size(item_type(raw[0]));
  const std::size_t word = number_size(raw[0]) > 0 ? number_size(raw[0]) : 4;
  const std::size_t head = item_size > 0 ? array_header_size : word;
  std::string value = (raw[0] + swap_bytes(raw.substr(1, head), word)).append(raw.substr(1 + head));
  if (item_size == 0) return value;
  std::string inflated;
  return binary_array(raw[0], swap_bytes(array_items(value, item_size, inflated), item_size));
}

/// An array in text is written `*3 { a: 1,2,3 }`.
std::vector<double> text_numbers(std::string_view raw) {
  std::vector<double> numbers;
  for (std::size_t at = raw.find(':'); at < raw.size() - 1;) {
    const std::size_t start = at + 1;
    at = raw.find_first_of(",}", start);
    const std::string_view word = trimmed(raw.substr(start, at - start));
    if (!word.empty()) numbers.push_back(parse_number(word).value_or(0));
  }
  return numbers;
}

/// What the two parsers share.
class FbxInput {
 protected:
  FbxInput(std::string_view bytes, const Import& import) : bytes(bytes), import(import) {}

  [[noreturn]] void cut_short() const {
    import.refuse("at byte {}, the file is cut short", std::min(at, bytes.size()));
  }

  void check_depth(std::size_t depth) const {
    if (depth > limits::nesting) import.refuse("records nest deeper than the limit of {}", limits::nesting);
  }

  void check_version(std::uint32_t version) const {
    if (version < 7100) import.refuse("FBX version {} is from before 2011, and is not read; save it again", version);
  }

  std::string_view bytes;
  const Import& import;
  std::size_t at = 0;
};

class BinaryFbxParser : FbxInput {
 public:
  BinaryFbxParser(std::string_view file, const Import& into) : FbxInput(file, into) {}

  FbxRecords parse() {
    big_endian_ = take(binary_signature.size()).back() != 0;
    FbxRecords file{.binary = true, .version = static_cast<std::uint32_t>(take_size(4))};
    check_version(file.version);
    width_ = size_width(file.version);
    parse_children(file.root, bytes.size(), 0);
    file.swapped = std::move(swapped_);
    return file;
  }

 private:
  std::string_view take(std::size_t count) {
    if (count > bytes.size() - at) cut_short();
    return bytes.substr(std::exchange(at, at + count), count);
  }

  std::uint64_t take_size(std::size_t width) {
    return big_endian_ ? read_as<std::uint64_t>(swap_bytes(take(width), width)) : read_as<std::uint64_t>(take(width));
  }

  FbxValue take_value() {
    const std::size_t start = at;
    const char type = take(1)[0];
    if (type == 'S' || type == 'R') {
      take(take_size(4));
    } else if (number_size(item_type(type)) > 0) {
      take(array_header_size - 4);
      take(take_size(4));
    } else if (take(number_size(type)).empty()) {
      import.refuse("at byte {}, a value is of an unknown type", start);
    }
    const std::string_view raw = bytes.substr(start, at - start);
    return {big_endian_ ? swapped_.emplace_back(little_endian_value(raw)) : raw, true};
  }

  void parse_children(FbxRecord& parent, std::size_t parent_end, std::size_t depth) {
    check_depth(depth);
    while (at < parent_end) {
      parent.has_braces = true;
      const std::uint64_t end = take_size(width_);
      const std::uint64_t count = take_size(width_);
      take(width_);  // This is the size of its values.
      const std::string_view name = take(read_as<std::uint8_t>(take(1)));
      if (end == 0 && name.empty()) break;  // An empty record ends each list.
      if (end > bytes.size()) cut_short();
      FbxRecord& record = parent.children.emplace_back(FbxRecord{name});
      while (record.values.size() < count) record.values.push_back(take_value());
      parse_children(record, end, depth + 1);
      at = std::max<std::size_t>(at, end);
    }
  }

  std::size_t width_ = 4;
  bool big_endian_ = false;
  std::list<std::string> swapped_;
};

class TextFbxParser : FbxInput {
 public:
  TextFbxParser(std::string_view file, const Import& into) : FbxInput(file, into) {}

  FbxRecords parse() {
    FbxRecords file;
    parse_children(file.root, 0);
    const FbxValue version = file.root.child("FBXHeaderExtension").child("FBXVersion").value();
    if (version.raw.empty() && file.root.child("Objects").name.empty()) import.refuse("not FBX: it has no header");
    file.version = version.raw.empty() ? 7400 : static_cast<std::uint32_t>(version.integer());
    check_version(file.version);
    return file;
  }

 private:
  /// Steps over blanks, commas and comments. Returns whether anything follows.
  bool find_token() {
    for (; at < bytes.size(); ++at) {
      if (bytes[at] == ';')
        at = std::min(bytes.find_first_of("\r\n", at), bytes.size() - 1);
      else if (!is_blank(bytes[at]) && bytes[at] != ',')
        return true;
    }
    return false;
  }

  /// Takes a string, an array, a brace, a word, or a name with its colon.
  std::string_view take_token() {
    const std::size_t start = at++;
    const char first = bytes[start];
    if (first == '"' || first == '*') {
      at = bytes.find(first == '"' ? '"' : '}', at);
      if (at == std::string_view::npos) cut_short();
      ++at;
    } else if (first != '{' && first != '}') {
      at = std::min(bytes.find_first_of(" \t\r\n,;:{}\"", at), bytes.size());
      if (bytes.substr(at).starts_with(':')) ++at;
    }
    return bytes.substr(start, at - start);
  }

  void parse_children(FbxRecord& parent, std::size_t depth) {
    check_depth(depth);
    parent.has_braces = true;
    while (find_token()) {
      const std::string_view token = take_token();
      if (token == "}" && depth > 0) return;
      if (token.ends_with(':')) {
        parent.children.push_back({token.substr(0, token.size() - 1)});
      } else if (parent.children.empty() || token == "}") {
        import.refuse("at byte {}, it is damaged or is not FBX: a record has no name", at - token.size());
      } else if (token == "{") {
        parse_children(parent.children.back(), depth + 1);
      } else {
        parent.children.back().values.push_back({token});
      }
    }
    if (depth > 0) cut_short();
  }
};

}  // namespace

std::string_view FbxValue::string() const {
  if (binary) return raw[0] == 'S' || raw[0] == 'R' ? raw.substr(5) : "";
  return raw.starts_with('"') ? raw.substr(1, raw.size() - 2) : "";
}

std::int64_t FbxValue::integer() const {
  if (binary && raw[0] == 'L') return read_as<std::int64_t>(raw.substr(1));
  if (binary) return std::abs(number()) < 1e18 ? std::llround(number()) : 0;
  // An id may be written with a sign or without, and so may not fit the signed type.
  const bool negative = raw.starts_with('-');
  std::uint64_t size = 0;
  std::from_chars(raw.data() + (negative ? 1 : 0), raw.data() + raw.size(), size);
  return static_cast<std::int64_t>(negative ? 0 - size : size);
}

double FbxValue::number() const {
  return binary ? binary_number(raw[0], raw.substr(1)) : parse_number(raw).value_or(0);
}

float FbxValue::single() const {
  const double value = number();
  return !binary && std::isnormal(value) ? round_like_assimp<float>(raw) : static_cast<float>(value);
}

std::vector<double> FbxValue::numbers() const {
  return binary ? binary_numbers(raw) : raw.starts_with('*') ? text_numbers(raw) : std::vector<double>();
}

FbxValue FbxRecord::value(std::size_t index) const { return index < values.size() ? values[index] : FbxValue(); }

const FbxRecord& FbxRecord::child(std::string_view child_name) const {
  static const FbxRecord none;
  const auto found = std::ranges::find(children, child_name, &FbxRecord::name);
  return found != children.end() ? *found : none;
}

FbxRecords parse_fbx(std::string_view bytes, const Import& import) {
  bytes = without_byte_order_mark(bytes);
  if (bytes.starts_with(binary_signature.substr(0, 18))) return BinaryFbxParser(bytes, import).parse();
  return TextFbxParser(bytes, import).parse();
}

FbxWriter::FbxWriter(const FbxRecords& source) : binary_(source.binary), width_(size_width(source.version)) {
  if (binary_) bytes_.append(binary_signature).append(bytes_in(source.version));
  if (!binary_) bytes_ = "; FBX\n";
}

std::string FbxWriter::integer(std::int32_t value) const {
  return binary_ ? std::string("I").append(bytes_in(value)) : std::to_string(value);
}

std::string FbxWriter::id(std::int64_t value) const {
  return binary_ ? std::string("L").append(bytes_in(value)) : std::to_string(value);
}

std::string FbxWriter::string(std::string_view text) const {
  return binary_ ? std::string("S").append(bytes_in(text.size(), 4)).append(text) : fmt::format("\"{}\"", text);
}

std::string FbxWriter::array(const std::vector<double>& values) const {
  if (!binary_) return fmt::format("*{} {{\na: {}\n}}", values.size(), fmt::join(values, ","));
  return binary_array('d', {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(double)});
}

void FbxWriter::begin(std::string_view name, std::span<const std::string_view> values, bool has_braces) {
  const std::size_t start = bytes_.size();
  if (binary_) {
    std::size_t size = 0;
    for (const std::string_view value : values) size += value.size();
    bytes_.append(width_, '\0').append(bytes_in(values.size(), width_)).append(bytes_in(size, width_));
    bytes_.append(bytes_in(name.size(), 1)).append(name);
    for (const std::string_view value : values) bytes_ += value;
  } else {
    bytes_.append(name).append(": ");
    for (std::size_t i = 0; i < values.size(); ++i) bytes_.append(i > 0 ? "," : "").append(values[i]);
    bytes_ += has_braces ? " {\n" : "\n";
  }
  if (has_braces) return open_.push_back(start);
  end_record(start);
}

/// A binary record starts with the place where it ends.
void FbxWriter::end_record(std::size_t start) {
  if (binary_) bytes_.replace(start, width_, bytes_in(bytes_.size(), width_));
}

void FbxWriter::write(std::string_view name, const std::vector<std::string>& values) {
  begin(name, std::vector<std::string_view>(values.begin(), values.end()), false);
}

void FbxWriter::open(std::string_view name, const std::vector<std::string>& values) {
  begin(name, std::vector<std::string_view>(values.begin(), values.end()), true);
}

void FbxWriter::close() {
  bytes_ += binary_ ? std::string(3 * width_ + 1, '\0') : "}\n";
  end_record(open_.back());
  open_.pop_back();
}

void FbxWriter::copy(const FbxRecord& record) {
  std::vector<std::string_view> values(record.values.size());
  std::ranges::transform(record.values, values.begin(), &FbxValue::raw);
  begin(record.name, values, record.has_braces);
  for (const FbxRecord& child : record.children) copy(child);
  if (record.has_braces) close();
}

std::string FbxWriter::finish() {
  if (binary_) bytes_.append(3 * width_ + 1, '\0');
  return std::move(bytes_);
}

}  // namespace cutrace
