#pragma once

#include <functional>

#include "host/cli/command.h"
#include "host/cli/render_command.h"
#include "host/job/dataset/pipeline.h"

namespace cutrace {

using ModelRenderer = std::function<DatasetStats(const DatasetJob&, const Devices&, const ModelQueue&)>;

/// It reads the options, lists the models, keeps the report and tells the user; `render` does the rest.
Command dataset_command(const DeviceOpener& open = open_devices, const ModelRenderer& render = render_models);

}  // namespace cutrace
