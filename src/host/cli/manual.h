// The help, the man page and the completion, which are all made from the table of commands.
#pragma once

#include <string>

#include "host/cli/command.h"

namespace cutrace {

std::string help_text(const Commands& commands, const Command& command);

std::string man_page(const Commands& commands);

std::string bash_completion(const Commands& commands);

}  // namespace cutrace
