#include "host/cli/commands.h"
#include "host/cli/program.h"

int main(int argc, char** argv) { return cutrace::run_program(argc, argv, cutrace::all_commands()); }
