#pragma once

#include <fmt/core.h>

#include <charconv>
#include <filesystem>
#include <glm/glm.hpp>
#include <map>
#include <optional>
#include <span>

#include "host/cli/command.h"

namespace cutrace {

/// The parts of a text between any of the separators, without blanks around them.
std::vector<std::string_view> split_at(std::string_view text, std::string_view separators);

/// The numbers between the separators, or none unless each is finite and from `least` to `most`. cxxopts is not used
/// for this, since it would read "40abc" as 40, and wrap a large number.
template <class Number>
std::vector<Number> parse_numbers(std::string_view text, std::string_view separators, Number least, Number most) {
  std::vector<Number> numbers;
  for (std::string_view part : separators.empty() ? std::vector{text} : split_at(text, separators)) {
    if (part.starts_with('+')) part.remove_prefix(1);
    Number& number = numbers.emplace_back();
    const auto [stop, error] = std::from_chars(part.data(), part.data() + part.size(), number);
    if (error != std::errc() || stop != part.data() + part.size() || !(number >= least && number <= most)) return {};
  }
  return numbers;
}

/// A parsed command line. Options are asked for by their long names. A wrong value is a UsageError.
class Arguments {
 public:
  /// `words` starts with the program's name. The commands must outlive this.
  Arguments(std::span<const char* const> words, const Commands& commands);

  [[nodiscard]] const Command& command() const { return *command_; }
  [[nodiscard]] const std::vector<std::filesystem::path>& operands() const { return operands_; }

  [[nodiscard]] bool has(std::string_view name) const { return values_.contains(name); }

  /// Every value of an option that may be repeated. The functions below read only the last one.
  [[nodiscard]] std::span<const std::string> all(std::string_view name) const;
  [[nodiscard]] std::optional<std::string> text(std::string_view name) const;

  template <class Number>
  [[nodiscard]] std::optional<Number> number(std::string_view name, Number least, Number most) const {
    if (!has(name)) return std::nullopt;
    const std::vector<Number> values = parse_numbers(all(name).back(), "", least, most);
    if (!values.empty()) return values.front();
    refuse(name, fmt::format("a {}number from {} to {}", std::is_integral_v<Number> ? "whole " : "", least, most));
  }

  /// Reads `Count` numbers, with any of the separators between them.
  template <int Count, class Number>
  [[nodiscard]] std::optional<glm::vec<Count, Number>> numbers(std::string_view name, std::string_view separators,
                                                               Number least, Number most) const {
    if (!has(name)) return std::nullopt;
    const std::vector<Number> values = parse_numbers(all(name).back(), separators, least, most);
    if (values.size() != Count)
      refuse(name, fmt::format("{}, each from {} to {}", values_.at(name).option.value, least, most));
    glm::vec<Count, Number> result;
    for (int i = 0; i < Count; ++i) result[i] = values[i];
    return result;
  }

  /// Reads `A:B` with A not above B, or one number for both ends, into a struct of those two.
  template <class Range, class Number>
  [[nodiscard]] std::optional<Range> range(std::string_view name, Number least, Number most) const {
    if (!has(name)) return std::nullopt;
    const glm::vec<2, Number> ends = all(name).back().find(':') == std::string::npos
                                         ? glm::vec<2, Number>(numbers<1>(name, ":", least, most)->x)
                                         : *numbers<2>(name, ":", least, most);
    if (ends.x > ends.y) refuse(name, "A:B with A not after B");
    return Range{ends.x, ends.y};
  }

  /// Reads one of the option's choices, as the enumerator that has the same position.
  template <class Enum>
  [[nodiscard]] std::optional<Enum> choice(std::string_view name) const {
    return has(name) ? std::optional(static_cast<Enum>(choice_index(name))) : std::nullopt;
  }

  /// Gives an option of the command a value, as if it stood on the command line. A flag's value is empty.
  void add(std::string_view name, std::string_view value);

  /// Throws a UsageError that says what the option takes, and what it got.
  [[noreturn]] void refuse(std::string_view name, std::string_view expected) const;

 private:
  struct Given {
    Option option;
    std::vector<std::string> values;
  };

  [[nodiscard]] std::size_t choice_index(std::string_view name) const;

  const Command* command_ = nullptr;
  std::vector<std::filesystem::path> operands_;
  std::map<std::string_view, Given> values_;
};

}  // namespace cutrace
