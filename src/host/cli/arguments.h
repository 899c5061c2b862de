#pragma once

#include <charconv>
#include <cstddef>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "host/cli/command.h"

namespace cutrace {

/// The whole text as one finite number from `least` to `most`. cxxopts would read "40abc" as 40, and wrap a large one.
template <class Number>
std::optional<Number> whole_number(std::string_view text, Number least, Number most) {
  if (text.starts_with('+')) text.remove_prefix(1);
  Number number{};
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  const bool good = error == std::errc() && stop == text.data() + text.size() && number >= least && number <= most;
  return good ? std::optional(number) : std::nullopt;
}

std::vector<std::string_view> split_at(std::string_view text, std::string_view separators);

/// A parsed command line. Options are asked for by their long names. A wrong value is a UsageError.
class Arguments {
 public:
  /// `words` starts with the program's name. The commands must outlive this.
  Arguments(std::span<const char* const> words, const Commands& commands);

  [[nodiscard]] const Command& command() const { return *command_; }
  [[nodiscard]] const std::vector<std::string>& operands() const { return operands_; }

  [[nodiscard]] bool has(std::string_view name) const { return values_.contains(name); }

  /// Each value of an option that may come several times. For any other, the last counts.
  [[nodiscard]] std::span<const std::string> all(std::string_view name) const;
  [[nodiscard]] std::optional<std::string> text(std::string_view name) const;

  /// For int, std::uint64_t and double.
  template <class Number>
  [[nodiscard]] std::optional<Number> number(std::string_view name, Number least, Number most) const;

  /// `count` numbers, with any of the separators between them. For int and double.
  template <class Number>
  [[nodiscard]] std::optional<std::vector<Number>> numbers(std::string_view name, std::string_view separators,
                                                           std::size_t count, Number least, Number most) const;

  /// `A:B` with A not above B, or one number for both ends. For int and double.
  template <class Number>
  [[nodiscard]] std::optional<std::pair<Number, Number>> range(std::string_view name, Number least, Number most) const {
    if (!has(name)) return std::nullopt;
    const std::size_t count = all(name).back().find(':') == std::string::npos ? 1 : 2;
    const std::vector<Number> ends = *numbers(name, ":", count, least, most);
    if (ends.front() > ends.back()) refuse(name, "A:B with A not after B");
    return std::pair(ends.front(), ends.back());
  }

  /// The enumerator with the place that the value has among the option's choices.
  template <class Enum>
  [[nodiscard]] std::optional<Enum> choice(std::string_view name) const {
    return has(name) ? std::optional(static_cast<Enum>(choice_index(name))) : std::nullopt;
  }

  /// Fails with what the option takes, and what it got.
  [[noreturn]] void refuse(std::string_view name, std::string_view expected) const;

 private:
  struct Given {
    Option option;
    std::vector<std::string> values;
  };

  [[nodiscard]] std::size_t choice_index(std::string_view name) const;

  const Command* command_ = nullptr;
  std::vector<std::string> operands_;
  std::map<std::string_view, Given> values_;
};

}  // namespace cutrace
