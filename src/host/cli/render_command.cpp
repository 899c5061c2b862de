#include <future>
#include <limits>

#include "host/cli/commands.h"
#include "host/cli/console.h"
#include "host/cli/interruption.h"
#include "host/cli/render_report.h"
#include "host/cli/shared_options.h"
#include "host/image/formats.h"
#include "host/job/output_check.h"
#include "host/job/output_choice.h"
#include "host/job/render_job.h"
#include "host/system/output_file.h"
#include "host/system/scoped_timer.h"
#include "host/system/usage_error.h"

namespace cutrace {
namespace {

RenderJob read_job(const Arguments& arguments) {
  RenderJob job{.render = read_render_options(arguments),
                .save = read_save_options(arguments),
                .time = arguments.number("time", 0.0, 1e9),
                .frames = arguments.range<FrameRange>("frames", 0, std::numeric_limits<int>::max() - 1),
                .checkpoint = arguments.text("checkpoint")};
  job.checkpoint_interval = arguments.number("checkpoint-interval", 1e-3, 1e9).value_or(job.checkpoint_interval);
  if (arguments.has("checkpoint-interval") && !job.checkpoint) fail_usage("--checkpoint-interval needs --checkpoint");
  job.as_saved = arguments.has("as-saved");
  if (job.as_saved && !job.checkpoint) fail_usage("--as-saved needs --checkpoint");
  return job;
}

int run_render(const CommandHooks& hooks, const Arguments& arguments, Console& console) {
  const Inputs inputs = read_inputs(arguments);
  RenderJob job = read_job(arguments);
  const std::optional<std::string> stats_file = arguments.text("stats");
  // The commonest mistakes are reported before a long load.
  const std::optional<std::string> pattern = arguments.text("output");
  if (pattern) {
    format_of(*pattern);
    check_writable(OutputName::parse(*pattern).at(job.frames ? job.frames->first : 0));
  }

  // A GPU takes about as long to start as a large scene takes to load.
  auto opening = std::async(std::launch::async, [&hooks, device = arguments.text("device").value_or("auto")] {
    return std::make_unique<Renderer>(hooks.open_render_devices(device));
  });
  std::optional<ScopedTimer> loading(std::in_place, "load");
  Scene scene = load_inputs(inputs);
  const double load_seconds = loading->seconds();
  loading.reset();
  for (const std::string& warning : scene.warnings) console.warn(warning);

  const OutputChoice output =
      pattern ? named_output(*pattern, job, scene) : default_output(inputs.files.front().stem(), job, scene);
  if (!output.warning.empty()) console.warn(output.warning);
  job.output = output.name;
  const JobPlan plan = plan_job(job, scene);
  keep_look_of_checkpoint(inputs, job, plan, scene);
  std::vector<std::filesystem::path> outputs = plan.outputs;
  if (stats_file) outputs.emplace_back(*stats_file);
  check_outputs(outputs, scene.sources);
  const std::unique_ptr<Renderer> renderer = opening.get();
  const GentleStop stop;  // It comes first, so that a signal after the announcement stops gently.
  announce_job(console, *renderer, scene, job, plan);
  job.render.progress = [&](double fraction) {
    console.progress(fraction);
    return !GentleStop::asked();
  };
  job.warn = [&](const std::string& text) { console.warn(text); };
  const JobResult result = run_job(*renderer, scene, job, plan);
  report_job(console, scene, job, plan, result);
  if (result.stats.cancelled) return exit_interrupted;
  if (stats_file) write_file(*stats_file, stats_json(*renderer, scene, load_seconds, result));
  return exit_done;
}

}  // namespace

Command render_command(const CommandHooks& hooks) {
  const OptionGroup output{
      "Output",
      {{"output", "FILE",
        ".png, .jpg, .exr or .hdr; .mp4, .webm or .gif for an animation. A run of # is the frame number (default: the "
        "input's name with .png)",
        'o'},
       {"region", "X,Y,W,H", "Only these pixels, from the top left"},
       environment_option,
       environment_rotate_option,
       transparent_option,
       background_option,
       aov_option,
       aov_format_option,
       depth_unit_option,
       half_option,
       {"stats", "FILE", "Write the device, the times, the samples and the rays as JSON"}}};
  const OptionGroup time{
      "Animations and long renders",
      {{"time", "SECONDS", "One instant of the animation (default: 0)"},
       {"frames", "A:B", "Frames A to B, both included, from 0"},
       {"time-limit", "SECONDS", "Stop sampling a picture then, and write what there is"},
       {"checkpoint", "FILE", "Save the samples at intervals and when interrupted, and go on from them"},
       {"checkpoint-interval", "SECONDS", "Between those saves (default: 60)"},
       {"as-saved", "", "Write the picture that the checkpoint holds, and take no more samples"}}};
  return {.operands = "INPUT...",
          .summary = "Render one scene file (.json), or model files together, framed and lit",
          .groups = {output,
                     film_options(),
                     sampling_options(),
                     staging_options(),
                     {"Files", {root_option, two_sided_option}},
                     time},
          .examples = {"cutrace scene.json -o out.png", "cutrace model.glb --view 30,15 --size 1024x1024 --transparent",
                       "cutrace model.glb --turntable 4 -o turn.mp4",
                       "cutrace scene.json --frames 0:99 --aov depth,normal -o frame-####.exr",
                       "cutrace scene.json --spp 16384 --checkpoint out.ckpt --device cuda:all -o out.exr"},
          .run = std::bind_front(run_render, hooks)};
}

}  // namespace cutrace
