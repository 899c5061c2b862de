#include "host/cli/commands.h"
#include "host/cli/console.h"
#include "host/cli/shared_options.h"
#include "host/job/staged_file.h"
#include "host/system/fail.h"
#include "host/system/output_file.h"
#include "host/system/usage_error.h"

namespace cutrace {
namespace {

void check_new_scene_file(const std::filesystem::path& file) {
  if (!is_scene_file(file)) fail_usage("{}: a scene file's name must end in .json", file.string());
  if (std::error_code absent; exists(file, absent))
    fail("{}: it exists, and may hold your changes: remove it, or name another output", file.string());
  check_writable(file);
}

int run_scene(const Arguments& arguments, Console& console) {
  const Inputs inputs = read_inputs(arguments);
  if (inputs.has_scene_file())
    fail_usage("'cutrace scene' takes models, not a scene file; the output is named with -o");
  const std::optional<std::filesystem::path> output = arguments.text("output");
  if (output) check_new_scene_file(*output);

  StagingRecord record;
  const Scene scene = load_inputs(inputs, &record);
  for (const std::string& warning : scene.warnings) console.warn(warning);
  if (output) {
    write_file(*output, staged_file_text(inputs, scene, record, absolute(*output).parent_path()));
    console.note("Wrote " + output->string());
  } else {
    print_result(staged_file_text(inputs, scene, record, std::filesystem::current_path()));
  }
  return exit_done;
}

}  // namespace

Command scene_command() {
  return {.name = "scene",
          .operands = "MODEL... -o FILE",
          .summary = "Write the camera, the lights and the floor that models are given, as a scene file to edit",
          .groups = {{"Output",
                      {{"output", "FILE", "A new .json file (default: standard output)", 'o'},
                       environment_option,
                       environment_rotate_option}},
                     film_options(),
                     staging_options(),
                     {"Files", {root_option, two_sided_option}}},
          .examples = {"cutrace scene chair.glb --view 30,15 -o chair.json"},
          .run = run_scene};
}

}  // namespace cutrace
