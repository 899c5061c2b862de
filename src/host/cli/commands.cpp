#include "host/cli/commands.h"

#include "host/cli/dataset_command.h"
#include "host/cli/render_command.h"

namespace cutrace {

Commands all_commands() {
  return {render_command(), dataset_command(), info_command(), diff_command(), devices_command()};
}

}  // namespace cutrace
