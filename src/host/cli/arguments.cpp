#include "host/cli/arguments.h"

#include <fmt/format.h>

#include <algorithm>

#define CXXOPTS_NO_REGEX true  // Compiling its patterns would add a millisecond to every start.
#include <cxxopts.hpp>

#include "host/import/words.h"
#include "host/system/spelling.h"
#include "host/system/usage_error.h"

namespace cutrace {
namespace {

using OptionTable = std::map<std::string_view, Option>;

OptionTable options_of(std::span<const Command> commands) {
  OptionTable table;
  for (const Command& command : commands) {
    for (const OptionGroup& group : option_groups(command)) {
      for (const Option& option : group.options) table.emplace(option.name, option);
    }
  }
  return table;
}

/// The word that cxxopts puts in quotes in a message.
std::string quoted_word(const std::string& message) {
  const std::size_t begin = message.find(cxxopts::LQUOTE) + cxxopts::LQUOTE.size();
  return message.substr(begin, message.rfind(cxxopts::RQUOTE) - begin);
}

std::string with_dashes(const std::string& name) { return (name.size() == 1 ? "-" : "--") + name; }

[[noreturn]] void refuse_unknown_option(const std::string& name, const OptionTable& table) {
  const auto distance = [&](const auto& entry) { return edit_distance(name, entry.first); };
  const auto& nearest = *std::ranges::min_element(table, {}, distance);
  const bool is_near = name.size() > 2 && distance(nearest) <= 2;
  fail_usage("there is no option {}{}", with_dashes(name),
             is_near ? fmt::format(": did you mean --{}?", nearest.first) : "");
}

/// Refuses a long option with one dash, since cxxopts would read "-output" as "-o utput".
void refuse_single_dashes(std::span<const char* const> words, const OptionTable& table) {
  for (const std::string_view word : words) {
    if (word == "--") return;
    if (word.starts_with('-') && table.contains(word.substr(1)))
      fail_usage("there is no option {0}: did you mean -{0}?", word);
  }
}

/// Runs cxxopts with every value as text. Operands are left unmatched, since cxxopts splits positional ones at commas.
cxxopts::ParseResult parse_words(std::span<const char* const> words, const OptionTable& table) {
  refuse_single_dashes(words, table);
  cxxopts::Options parser("cutrace");
  for (const auto& [name, option] : table) {
    const auto value = cxxopts::value<std::string>();
    if (option.value.empty()) value->implicit_value("");
    parser.add_options()(option.letter != 0 ? fmt::format("{},{}", option.letter, name) : std::string(name), "", value);
  }
  try {
    return parser.parse(static_cast<int>(words.size()), words.data());
  } catch (const cxxopts::exceptions::no_such_option& error) {
    refuse_unknown_option(quoted_word(error.what()), table);
  } catch (const cxxopts::exceptions::missing_argument& error) {
    fail_usage("{} needs a value", with_dashes(quoted_word(error.what())));
  } catch (const cxxopts::exceptions::exception& error) {
    fail_usage(
        "cannot read the word '{}': put a space between an option and its value, and ./ before a file whose "
        "name starts with a dash",
        quoted_word(error.what()));
  }
}

}  // namespace

std::vector<std::string_view> split_at(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> parts;
  for (std::size_t cut = 0; cut != std::string_view::npos; text.remove_prefix(cut + 1)) {
    cut = text.find_first_of(separators);
    parts.push_back(trimmed(text.substr(0, cut)));
  }
  return parts;
}

Arguments::Arguments(std::span<const char* const> words, const Commands& commands) : command_(&commands.front()) {
  // Options may stand before the command's name, so all commands' options are parsed, and then sorted out.
  const cxxopts::ParseResult parsed = parse_words(words, options_of(commands));
  operands_.assign(parsed.unmatched().begin(), parsed.unmatched().end());
  for (const Command& command : std::span(commands).subspan(1)) {
    if (!operands_.empty() && operands_.front().native() == command.name) command_ = &command;
  }
  if (command_ != &commands.front()) operands_.erase(operands_.begin());
  const OptionTable own = options_of({command_, 1});
  for (const cxxopts::KeyValue& given : parsed.arguments()) {
    const auto found = own.find(given.key());
    if (found == own.end()) {
      fail_usage("--{} is not an option of 'cutrace {}'", given.key(),
                 command_->name.empty() ? command_->operands : command_->name);
    }
    const Option& option = found->second;
    if (option.value.empty() && !given.value().empty()) fail_usage("--{} takes no value", option.name);
    if (!option.value.empty() && (given.value().empty() || given.value().starts_with("--"))) {
      fail_usage("--{} needs a value: {}", option.name, option.value);
    }
    if (option.value == "FILE" && given.value() == "-") {
      fail_usage("--{} takes a file's name, not '-': for a stream, name /dev/stdout or /dev/stdin", option.name);
    }
    values_.try_emplace(option.name, Given{option}).first->second.values.push_back(given.value());
  }
}

void Arguments::add(std::string_view name, std::string_view value) {
  const Option option = options_of({command_, 1}).at(name);
  values_.try_emplace(option.name, Given{option}).first->second.values.emplace_back(value);
}

std::span<const std::string> Arguments::all(std::string_view name) const {
  return has(name) ? values_.at(name).values : std::span<const std::string>();
}

std::optional<std::string> Arguments::text(std::string_view name) const {
  return has(name) ? std::optional(all(name).back()) : std::nullopt;
}

void Arguments::refuse(std::string_view name, std::string_view expected) const {
  fail_usage("--{} takes {}, not '{}'", name, expected, all(name).back());
}

std::size_t Arguments::choice_index(std::string_view name) const {
  const std::vector<std::string_view> choices = split_at(values_.at(name).option.value, "|");
  const auto found = std::ranges::find(choices, lower_case(all(name).back()));
  if (found == choices.end()) refuse(name, fmt::format("one of {}", fmt::join(choices, ", ")));
  return found - choices.begin();
}

}  // namespace cutrace
