#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace cutrace {

/// The text of an OBJ, MTL or STL file.
class StatementText {
 public:
  /// Throws Error for UTF-16.
  StatementText(std::string bytes, std::filesystem::path file);

  [[nodiscard]] std::string_view whole() const { return bytes_; }

  /// Cuts the text between statements, into parts of about `size` bytes.
  [[nodiscard]] std::vector<std::string_view> parts(std::size_t size) const;

  /// "file:line" of a letter of the text.
  [[nodiscard]] std::string place(const char* letter) const;

 private:
  std::string bytes_;
  std::filesystem::path file_;
};

/// Steps through a part of a StatementText. Comments are removed, and continued lines joined.
class Statements {
 public:
  explicit Statements(std::string_view part) : next_(part.data()), end_(part.data() + part.size()) {}

  /// Moves to the next statement, and returns false at the end.
  bool advance();

  [[nodiscard]] std::string_view keyword() const { return keyword_; }
  [[nodiscard]] std::string_view arguments() const { return arguments_; }
  [[nodiscard]] const char* start() const { return start_; }

  /// Whether the text ends in this statement, with no end of line.
  [[nodiscard]] bool unfinished() const { return next_ > end_; }

 private:
  std::string_view take_line();

  const char* next_;
  const char* end_;
  const char* start_ = nullptr;
  std::string_view keyword_;
  std::string_view arguments_;
  std::string joined_;
};

}  // namespace cutrace
