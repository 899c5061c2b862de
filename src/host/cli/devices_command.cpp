#include "host/backend/device.h"
#include "host/cli/arguments.h"
#include "host/cli/commands.h"
#include "host/cli/console.h"
#include "host/system/usage_error.h"

namespace cutrace {
namespace {

int run_devices(const Arguments& arguments, Console& /*console*/) {
  if (!arguments.operands().empty())
    fail_usage("devices takes no file, but got '{}'", arguments.operands()[0].string());
  std::string text = fmt::format("cpu     {}\n", open_cpu()->traits().name);
  const GpuSurvey survey = survey_gpus();
  for (const GpuSurvey::Gpu& gpu : survey.gpus) {
    text += fmt::format("cuda:{:<2} {}, sm_{}, {:.1f} GB{}\n", gpu.index, gpu.name, gpu.capability,
                        static_cast<double>(gpu.memory_bytes) / 1e9,
                        gpu.problem.empty() ? "" : ": unusable: " + gpu.problem);
  }
  if (survey.gpus.empty()) text += fmt::format("No GPU: {}\n", survey.problem);
  print_result(text);
  return exit_done;
}

}  // namespace

Command devices_command() {
  return {.name = "devices", .summary = "List the devices, and say why a GPU cannot be used", .run = run_devices};
}

}  // namespace cutrace
