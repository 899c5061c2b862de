// The one description of the command line, from which the parser, the help, the man page and the completion are made.
#pragma once

#include <functional>
#include <string_view>
#include <vector>

namespace cutrace {

class Arguments;
class Console;

inline constexpr int exit_done = 0;
inline constexpr int exit_failed = 1;
inline constexpr int exit_usage = 2;
inline constexpr int exit_interrupted = 130;

struct Option {
  std::string_view name;
  std::string_view value;  ///< A placeholder in capitals, or the choices joined by |. A flag has none.
  std::string_view help;
  char letter = 0;
};

struct OptionGroup {
  std::string_view title;
  std::vector<Option> options;
};

struct Command {
  std::string_view name;  ///< The default command has no name.
  std::string_view operands;
  std::string_view summary;
  std::vector<OptionGroup> groups;  ///< The options, apart from those that every command has.
  std::vector<std::string_view> examples;
  std::function<int(const Arguments&, Console&)> run;  ///< Returns the exit status.
};

/// The first is the default command, which runs when none is named.
using Commands = std::vector<Command>;

/// The command's groups, and then the options that every command has.
std::vector<OptionGroup> option_groups(const Command& command);

}  // namespace cutrace
