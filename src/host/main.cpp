#include "host/cli/commands.h"
#include "host/cli/program.h"
#include "host/job/dataset/loader_process.h"

int main(int argc, char** argv) {
  cutrace::serve_if_worker(argc, argv);
  return cutrace::run_program(argc, argv, cutrace::all_commands());
}
