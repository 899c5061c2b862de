#include "host/import/scene_file/json_tree.h"

#include <array>
#include <istream>
#include <nlohmann/json.hpp>
#include <utility>

#include "host/import/words.h"
#include "host/system/fail.h"
#include "host/system/limits.h"

namespace cutrace::scene_file {
namespace {

/// Where the next token starts: past blanks, comments and at most one separator.
std::size_t token_start(std::string_view text, std::size_t offset) {
  bool separated = false;
  while ((offset = text.find_first_not_of(" \t\r\n", offset)) < text.size()) {
    const std::string_view rest = text.substr(offset);
    if (rest.starts_with("//")) {
      offset = text.find_first_of("\r\n", offset);
    } else if (rest.starts_with("/*") && rest.find("*/", 2) != std::string_view::npos) {
      offset += rest.find("*/", 2) + 2;
    } else if ((rest[0] == ',' || rest[0] == ':') && !std::exchange(separated, true)) {
      ++offset;
    } else {
      return offset;
    }
  }
  return text.size();
}

/// Takes the events of nlohmann's SAX parser. It is also the parser's stream buffer, so that it knows how far the
/// parser has read, which the library tells only for its own errors.
class TreeBuilder : std::streambuf {
 public:
  explicit TreeBuilder(JsonTree& tree) : tree_(tree), text_(tree.source.text) {}

  void parse() {
    char* const start = const_cast<char*>(text_.data());
    setg(start, start, start + text_.size());
    std::istream stream(this);
    nlohmann::json::sax_parse(stream, this, nlohmann::json::input_format_t::json, /*strict=*/true,
                              /*ignore_comments=*/true);
  }

  bool null() { return add({}); }
  bool boolean(bool value) { return add({.number = value ? 1.0 : 0.0, .kind = JsonKind::boolean}); }
  bool number_integer(std::int64_t value) { return add_number(static_cast<double>(value)); }
  bool number_unsigned(std::uint64_t value) { return add_number(static_cast<double>(value)); }
  bool number_float(double value, const std::string& /*text*/) { return add_number(value); }
  static bool binary(const nlohmann::json::binary_t& /*value*/) { return false; }
  bool start_object(std::size_t /*size*/) { return open(JsonKind::object); }
  bool start_array(std::size_t /*size*/) { return open(JsonKind::array); }
  bool key(const std::string& text) { return string(text); }
  bool string(const std::string& text) {
    const auto start = static_cast<std::uint32_t>(tree_.strings.size());
    tree_.strings += text;
    return add({.extent = start, .size = static_cast<std::uint32_t>(text.size()), .kind = JsonKind::string});
  }
  bool end_object() {
    tree_.nodes[open_.back()].size /= 2;
    return end_array();
  }
  bool end_array() {
    tree_.nodes[open_.back()].extent = tree_.nodes.size() - open_.back() - 1;
    open_.pop_back();
    token_end_ = gptr() - eback();
    return true;
  }

  bool parse_error(std::size_t /*read*/, const std::string& /*token*/, const nlohmann::json::exception& error) {
    const std::size_t start = token_start(text_, token_end_);
    if (start == text_.size() && tree_.nodes.empty()) fail("{}: the file is empty", tree_.source.name);
    if (start == text_.size() && !open_.empty()) {
      Json(tree_, open_.back()).fail("the file ends before this bracket is closed");
    }
    const std::size_t at = start == text_.size() ? token_end_ : start;
    fail_at(tree_.source, at, "not valid JSON: " + cause_of(error, text_.substr(at)));
  }

 private:
  /// The library's words, without its codes, its own idea of the place, and the raw bytes that it last read.
  [[nodiscard]] std::string cause_of(const nlohmann::json::exception& error, std::string_view rest) const {
    constexpr int number_overflow = 406;
    if (error.id == number_overflow) return "the number is too large";
    std::string_view words = error.what();
    words = words.substr(words.find(" - ") + 3);
    if ((rest.starts_with(']') || rest.starts_with('}')) && words.starts_with("unexpected") && follows_comma()) {
      return "remove the comma before this bracket";
    }
    if (words.starts_with("invalid literal"))
      return "expected a number, true, false, or text in straight double quotes";
    if (words.starts_with("invalid string: ill-formed")) return "this text is not UTF-8; save the file as UTF-8";
    if (words.starts_with("invalid string: control")) return "the closing quote is missing, or the text holds a tab";
    if (words.starts_with("invalid string: forbidden")) return "write a backslash as \\\\, or use / in a path";
    if (words.ends_with("expected ']'") || words.ends_with("expected '}'")) {
      return fmt::format("expected a comma or {} before this", words.substr(words.size() - 3));
    }
    return std::string(words.substr(0, words.find("; last read")));
  }

  [[nodiscard]] bool follows_comma() const {
    const std::size_t next = text_.find_first_not_of(" \t\r\n", token_end_);
    return next < text_.size() && text_[next] == ',';
  }

  bool add(JsonNode node) {
    node.after = token_end_;
    token_end_ = gptr() - eback();
    if (!open_.empty()) ++tree_.nodes[open_.back()].size;
    tree_.nodes.push_back(node);
    return true;
  }

  bool add_number(double value) {
    add({.number = value, .kind = JsonKind::number});
    // The library has looked at the character after it, if there is one.
    if (gptr()[-1] < '0' || gptr()[-1] > '9') --token_end_;
    return true;
  }

  bool open(JsonKind kind) {
    add({.kind = kind});
    open_.push_back(tree_.nodes.size() - 1);
    if (open_.size() > limits::nesting) {
      Json(tree_, open_.back()).fail(fmt::format("brackets are nested more than {} deep", limits::nesting));
    }
    return true;
  }

  JsonTree& tree_;
  std::string_view text_;
  std::size_t token_end_ = 0;
  std::vector<std::size_t> open_;
};

}  // namespace

void check_file_size(const std::string& name, std::uintmax_t bytes) {
  if (bytes > limits::scene_file_bytes)
    fail("{}: a scene file may have at most {} bytes", name, limits::scene_file_bytes);
}

JsonTree parse_json(Source source) {
  source.text = without_byte_order_mark(source.text);
  check_file_size(source.name, source.text.size());
  // The library would take a zero byte for the end of the file.
  if (const std::size_t zero = source.text.find('\0'); zero != std::string_view::npos) {
    fail("{}: not UTF-8 text, since byte {} is zero; save a scene as UTF-8, not UTF-16", source.name, zero + 1);
  }
  JsonTree tree{std::move(source)};
  TreeBuilder(tree).parse();
  return tree;
}

void Json::fail(std::string_view cause) const {
  fail_at(tree_->source, token_start(tree_->source.text, node().after), cause);
}

void Json::fail_expected(std::string_view wanted) const {
  std::string found = "null";
  if (is(JsonKind::boolean)) found = boolean() ? "true" : "false";
  if (is(JsonKind::number)) found = fmt::format("{}", number());
  if (is(JsonKind::string)) found = "the text " + in_quotes(string());
  if (is(JsonKind::array)) found = fmt::format("a list of {}", size());
  if (is(JsonKind::object)) found = "{...}";
  fail(fmt::format("expected {}, found {}", wanted, found));
}

void Json::fail_kind(JsonKind wanted) const {
  constexpr std::array names{"null", "true or false", "a number", "text in quotes", "a list [...]", "{...}"};
  fail_expected(names[static_cast<std::size_t>(wanted)]);
}

}  // namespace cutrace::scene_file
