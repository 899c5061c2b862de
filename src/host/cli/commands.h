#pragma once

#include "host/cli/command.h"

namespace cutrace {

Command info_command();
Command diff_command();
Command devices_command();

Commands all_commands();

}  // namespace cutrace
