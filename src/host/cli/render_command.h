#pragma once

#include <functional>

#include "host/cli/command.h"
#include "host/render/devices.h"

namespace cutrace {

using DeviceOpener = std::function<Devices(const std::string& choice)>;

/// The command with no name. It reads the options, loads the scene and checks the outputs, renders, and reports.
Command render_command(const DeviceOpener& open = open_devices);

}  // namespace cutrace
