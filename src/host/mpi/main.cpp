#include <csignal>

#include "host/cli/commands.h"
#include "host/cli/console.h"
#include "host/cli/dataset_options.h"
#include "host/cli/dataset_presets.h"
#include "host/cli/program.h"
#include "host/job/dataset/loader_process.h"
#include "host/mpi/remote_devices.h"
#include "host/mpi/requests.h"
#include "host/mpi/shared_models.h"

namespace cutrace {
namespace {

int lead(World& world, int argc, const char* const* argv) {
  const CommandHooks hooks{std::bind_front(borrow_devices, std::ref(world)),
                           std::bind_front(open_rank_devices, std::ref(world)),
                           std::bind_front(lead_models, std::ref(world))};
  const int status = run_program(argc, argv, all_commands(hooks));
  request_of_all(world, Request::quit);
  return status;
}

/// A request comes only after rank 0 has accepted the arguments, so a mistake in them is reported once.
void serve_request(World& world, Request request, std::span<const char* const> words) {
  const Commands commands = all_commands();
  const Arguments arguments = with_preset(Arguments(words, commands));
  const std::unique_ptr<tbb::global_control> thread_limit = limit_threads(arguments);
  const Devices devices = open_rank_devices(world, arguments.text("device").value_or("auto"));
  for (const std::string& warning : devices.warnings) Console().warn(fmt::format("rank {}: {}", world.rank(), warning));
  if (request == Request::lend_devices) {
    lend_devices(world, devices);
  } else {
    work_on_models(world, read_dataset_job(arguments, read_dataset_options(arguments)), devices);
  }
}

int follow(World& world, std::span<const char* const> words) {
  // Rank 0 gets the same signals, and needs the others' last samples for its checkpoint.
  for (const int number : {SIGINT, SIGTERM, SIGXFSZ}) std::signal(number, SIG_IGN);
  while (true) {
    Request request = Request::quit;
    control_channel(world, 0).receive(request);
    if (request == Request::quit) return exit_done;
    world.or_abort([&] { serve_request(world, request, words); });
  }
}

}  // namespace
}  // namespace cutrace

int main(int argc, char** argv) {
  cutrace::serve_if_worker(argc, argv);
  cutrace::World world(argc, argv);
  return world.rank() == 0 ? cutrace::lead(world, argc, argv) : cutrace::follow(world, {argv, argv + argc});
}
