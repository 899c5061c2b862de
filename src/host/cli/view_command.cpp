#include "host/cli/commands.h"
#include "host/cli/console.h"
#include "host/cli/shared_options.h"
#include "host/view/server.h"

namespace cutrace {
namespace {

int run_view(const Arguments& arguments, Console& console) {
  const int port = arguments.number("port", 0, 65'535).value_or(0);
  const SaveOptions save = read_save_options(arguments);
  view::ViewJob job{.inputs = read_inputs(arguments),
                    .devices = open_devices(arguments.text("device").value_or("auto")),
                    .options = read_render_options(arguments),
                    .warn = [&](const std::string& text) { console.warn(text); }};
  std::ranges::for_each(job.devices.warnings, job.warn);
  const std::string devices = job.devices.names();
  view::Session session(std::move(job), save);
  view::serve(session, port, [&](int bound, const std::string& url) {
    console.note(
        fmt::format("Rendering on {0}. Open this address in a browser, and press Ctrl+C here to end.\n"
                    "On another machine, first run: ssh -N -L {1}:127.0.0.1:{1} THIS-MACHINE",
                    devices, bound));
    print_result(url + "\n");
  });
  return exit_done;
}

}  // namespace

Command view_command() {
  return {.name = "view",
          .operands = "INPUT...",
          .summary = "Show a scene file or models in a browser, live, and reload them when they change",
          .groups = {{"View",
                      {{"port", "N", "Listen on this port of the loopback interface (default: any free one)"},
                       environment_option,
                       environment_rotate_option,
                       transparent_option,
                       background_option}},
                     film_options(),
                     sampling_options(),
                     staging_options(),
                     {"Files", {root_option, two_sided_option}}},
          .examples = {"cutrace view scene.json --port 8080"},
          .run = run_view};
}

}  // namespace cutrace
