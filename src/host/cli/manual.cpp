#include "host/cli/manual.h"

#include <fmt/format.h>

#include <cctype>
#include <map>
#include <utility>

#include "host/cli/arguments.h"

namespace cutrace {
namespace {

constexpr std::string_view exit_statuses = "0 done, 1 failed, 2 wrong usage, 130 interrupted";

std::string synopsis(const Command& command) {
  std::string text = "cutrace";
  for (const std::string_view part : {command.name, command.operands}) {
    if (!part.empty()) text.append(" ").append(part);
  }
  return text;
}

std::string spelling(const Option& option) {
  return fmt::format("{}--{}{}{}", option.letter != 0 ? fmt::format("-{}, ", option.letter) : "", option.name,
                     option.value.empty() ? "" : " ", option.value);
}

/// Formats a term, with its description wrapped in a column beside it.
std::string help_row(const std::string& term, std::string_view description) {
  constexpr std::size_t column = 32;
  constexpr std::size_t width = 100;
  std::string text;
  std::string line = fmt::format("  {:{}}", term, column - 3);
  for (const std::string_view word : split_at(description, " ")) {
    const bool long_term = text.empty() && line.size() == term.size() + 2 && line.size() >= column;
    if (long_term || line.size() + word.size() >= width)
      text += std::exchange(line, std::string(column - 1, ' ')) + "\n";
    line.append(" ").append(word);
  }
  return text + line + "\n";
}

std::string roff(std::string_view text) {
  std::string escaped = "\\&";  // This keeps roff from reading a leading dot as a request.
  for (const char letter : text) escaped += letter == '-' ? std::string("\\-") : std::string(1, letter);
  return escaped;
}

/// The shell command that completes an option's value.
std::string value_completion(const Option& option) {
  if (option.value.find("FILE") != std::string_view::npos || option.value == "DIR") return ":";
  if (std::islower(option.value.front()) == 0) return "compopt +o default";
  std::vector<std::string_view> choices = split_at(option.value, "|,");
  std::erase_if(choices, [](std::string_view choice) { return choice.ends_with(":N"); });
  return fmt::format(R"(COMPREPLY=($(compgen -W "{}" -- "$2")))", fmt::join(choices, " "));
}

}  // namespace

std::string help_text(const Commands& commands, const Command& command) {
  std::string text = "Usage:\n";
  for (const Command& listed : commands) {
    if (command.name.empty() || listed.name == command.name) text += help_row(synopsis(listed), listed.summary);
  }
  for (const OptionGroup& group : option_groups(command)) {
    text += fmt::format("\n{}:\n", group.title);
    for (const Option& option : group.options) text += help_row(spelling(option), option.help);
  }
  if (!command.examples.empty()) text += fmt::format("\nExamples:\n  {}\n", fmt::join(command.examples, "\n  "));
  return text + fmt::format("\nExit status: {}.\n", exit_statuses);
}

std::string man_page(const Commands& commands) {
  std::string text = ".TH CUTRACE 1 \"\" \"cutrace " CUTRACE_VERSION
                     "\"\n.ad l\n"
                     ".SH NAME\ncutrace \\- a path tracer for CUDA and the CPU\n.SH SYNOPSIS\n";
  for (const Command& command : commands)
    text += fmt::format(".TP\n.B {}\n{}\n", roff(synopsis(command)), roff(command.summary));
  for (const Command& command : commands) {
    if (command.groups.empty()) continue;
    text += fmt::format(".SH OPTIONS{}{}\n", command.name.empty() ? "" : " OF ", command.name);
    for (const OptionGroup& group : command.name.empty() ? option_groups(command) : command.groups) {
      text += fmt::format(".SS {}\n", group.title);
      for (const Option& option : group.options)
        text += fmt::format(".TP\n.B {}\n{}\n", roff(spelling(option)), roff(option.help));
    }
  }
  text += ".SH EXAMPLES\n.nf\n";
  for (const Command& command : commands) {
    for (const std::string_view example : command.examples) text += roff(example) + "\n";
  }
  return text + fmt::format(
                    ".fi\n.SH ENVIRONMENT\n.TP\n.B CUTRACE_OIDN\nThe library file of Open Image Denoise 2.\n"
                    ".SH EXIT STATUS\n{}.\n",
                    exit_statuses);
}

std::string bash_completion(const Commands& commands) {
  std::map<std::string, std::string> values;
  std::string names;
  std::string choose_options;
  for (const Command& command : commands) {
    std::string options;
    for (const OptionGroup& group : option_groups(command)) {
      for (const Option& option : group.options) {
        options += fmt::format(" --{}", option.name);
        if (!option.value.empty()) values.emplace(option.name, value_completion(option));
      }
    }
    if (!command.name.empty()) names += fmt::format(" {}", command.name);
    choose_options += fmt::format("  [[ $line == *\" {}\"* ]] && options=\"{}\"\n",
                                  command.name.empty() ? "" : std::string(command.name) + " ", options);
  }
  std::string cases;
  for (const auto& [name, action] : values) cases += fmt::format("    --{}) {}; return ;;\n", name, action);
  return fmt::format(R"(_cutrace() {{
  local options line=" ${{COMP_WORDS[*]:1:COMP_CWORD-1}} "
  case $3 in
{}  esac
{}  if [[ $2 == -* ]]; then
    COMPREPLY=($(compgen -W "$options" -- "$2"))
  elif ((COMP_CWORD == 1)); then
    mapfile -t COMPREPLY < <(compgen -W "{}" -f -- "$2")
  fi
}}
complete -o default -o filenames -F _cutrace cutrace cutrace-mpi
)",
                     cases, choose_options, names);
}

}  // namespace cutrace
