// JSON as one flat array whose values remember their places in the text, which nlohmann's own tree does not.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace cutrace::scene_file {

struct Arrays;

/// A text, and the name by which messages call it.
struct Source {
  std::string name;
  std::string_view text;
  const Arrays* arrays = nullptr;  ///< Those that come with it. A file has none.
};

/// Throws an Error with the name, the line and column of the byte at `offset`, the cause, and an excerpt.
[[noreturn]] void fail_at(const Source& source, std::size_t offset, std::string_view cause);

/// A user's text in quotes, short and free of control characters.
std::string in_quotes(std::string_view text);

enum class JsonKind : std::uint8_t { null, boolean, number, string, array, object };

/// The contents of an array or an object follow it. Each member of an object is a key and then its value.
struct JsonNode {
  double number = 0;
  std::uint32_t after = 0;   ///< Where the token before it ends in the text.
  std::uint32_t extent = 0;  ///< A string's start in JsonTree::strings, or the number of nodes inside.
  std::uint32_t size = 0;    ///< The number of its bytes, items or members.
  JsonKind kind = JsonKind::null;
};

struct JsonTree {
  Source source;
  std::vector<JsonNode> nodes;
  std::string strings;
};

/// Allows comments and a byte order mark. The text must outlive the tree. Throws Error.
JsonTree parse_json(Source source);

/// Throws Error if a scene file cannot be so long.
void check_file_size(const std::string& name, std::uintmax_t bytes);

/// A value in a tree. Asking it for a kind that it is not throws an Error with its place.
class Json {
 public:
  /// Goes through the items of an array, or the keys of an object.
  class Cursor {
   public:
    Cursor(const JsonTree* tree, std::size_t index, bool keys) : tree_(tree), index_(index), keys_(keys) {}
    Json operator*() const { return Json(*tree_, index_); }
    Cursor& operator++() {
      index_ = Json(*tree_, keys_ ? index_ + 1 : index_).past();
      return *this;
    }
    bool operator==(const Cursor&) const = default;

   private:
    const JsonTree* tree_;
    std::size_t index_;
    bool keys_;
  };

  explicit Json(const JsonTree& tree, std::size_t index = 0) : tree_(&tree), index_(index) {}

  [[nodiscard]] bool is(JsonKind kind) const { return node().kind == kind; }
  [[nodiscard]] bool boolean() const { return expect(JsonKind::boolean).node().number != 0; }
  [[nodiscard]] double number() const { return expect(JsonKind::number).node().number; }
  [[nodiscard]] std::string_view string() const {
    const JsonNode& own = expect(JsonKind::string).node();
    return {tree_->strings.data() + own.extent, own.size};
  }

  [[nodiscard]] Json expect(JsonKind kind) const {
    if (!is(kind)) fail_kind(kind);
    return *this;
  }

  /// These serve an array or an object.
  [[nodiscard]] std::size_t size() const { return node().size; }
  [[nodiscard]] Cursor begin() const { return {tree_, index_ + 1, is(JsonKind::object)}; }
  [[nodiscard]] Cursor end() const { return {tree_, past(), is(JsonKind::object)}; }

  /// The value that follows a key.
  [[nodiscard]] Json value() const { return Json(*tree_, index_ + 1); }

  [[nodiscard]] const Arrays* arrays() const { return tree_->source.arrays; }

  [[noreturn]] void fail(std::string_view cause) const;

  /// Fails with "expected `wanted`, found ...".
  [[noreturn]] void fail_expected(std::string_view wanted) const;

 private:
  [[nodiscard]] const JsonNode& node() const { return tree_->nodes[index_]; }
  [[nodiscard]] std::size_t past() const { return index_ + 1 + (is(JsonKind::string) ? 0 : node().extent); }
  [[noreturn]] void fail_kind(JsonKind wanted) const;

  const JsonTree* tree_;
  std::size_t index_;
};

}  // namespace cutrace::scene_file
