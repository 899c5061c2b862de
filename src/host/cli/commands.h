// The program's commands. Each reads its options, has job/ do the work, and reports.
#pragma once

#include "host/cli/command.h"
#include "host/job/dataset/pipeline.h"
#include "host/render/devices.h"

namespace cutrace {

/// The steps that cutrace-mpi replaces, to share the work among its ranks.
struct CommandHooks {
  std::function<Devices(const std::string& choice)> open_render_devices = open_devices;
  std::function<Devices(const std::string& choice)> open_dataset_devices = open_devices;
  std::function<DatasetStats(const DatasetJob&, const Devices&, const ModelQueue&)> render_dataset = render_models;
};

Command render_command(const CommandHooks& hooks);
Command dataset_command(const CommandHooks& hooks);
Command view_command();
Command scene_command();
Command sheet_command();
Command info_command();
Command diff_command();
Command devices_command();

inline Commands all_commands(const CommandHooks& hooks = {}) {
  return {render_command(hooks), dataset_command(hooks), view_command(), scene_command(),
          sheet_command(),       info_command(),         diff_command(), devices_command()};
}

}  // namespace cutrace
