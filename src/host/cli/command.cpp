#include "host/cli/command.h"

namespace cutrace {

std::vector<OptionGroup> option_groups(const Command& command) {
  std::vector<OptionGroup> groups = command.groups;
  groups.push_back({"General",
                    {{"threads", "N", "Use at most N threads (default: all cores)"},
                     {"quiet", "", "Print errors and warnings only", 'q'},
                     {"help", "", "Print the help of the command", 'h'},
                     {"version", "", "Print the version"},
                     {"generate", "man|bash", "Print the man page, or the completion for bash"}}});
  return groups;
}

}  // namespace cutrace
