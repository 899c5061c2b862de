#include "host/cli/commands.h"
#include "host/cli/program.h"
#include "host/job/dataset/loader_process.h"

int main(int argc, char** argv) {
  if (cutrace::is_loader_call(argc, argv)) return cutrace::serve_as_loader();
  return cutrace::run_program(argc, argv, cutrace::all_commands());
}
