#include "host/cli/program.h"

#include <new>

#include "host/cli/arguments.h"
#include "host/cli/console.h"
#include "host/cli/interruption.h"
#include "host/cli/manual.h"
#include "host/system/usage_error.h"

namespace cutrace {
namespace {

int dispatch(const Arguments& arguments, const Commands& commands, Console& console) {
  enum class Generated : std::uint8_t { man, bash };
  if (arguments.has("help")) {
    print_result(help_text(commands, arguments.command()));
  } else if (arguments.has("version")) {
    print_result("cutrace " CUTRACE_VERSION "\n");
  } else if (const std::optional<Generated> generated = arguments.choice<Generated>("generate")) {
    print_result(generated == Generated::man ? man_page(commands) : bash_completion(commands));
  } else {
    if (arguments.has("quiet")) console.be_quiet();
    const std::unique_ptr<tbb::global_control> thread_limit = limit_threads(arguments);
    return arguments.command().run(arguments, console);
  }
  return exit_done;
}

}  // namespace

std::unique_ptr<tbb::global_control> limit_threads(const Arguments& arguments) {
  const std::optional<int> threads = arguments.number("threads", 1, 65'536);
  return threads ? std::make_unique<tbb::global_control>(tbb::global_control::max_allowed_parallelism, *threads)
                 : nullptr;
}

int run_program(int argc, const char* const* argv, const Commands& commands) {
  handle_signals();
  Console console;
  try {
    return dispatch(Arguments({argv, argv + argc}, commands), commands, console);
  } catch (const UsageError& error) {
    console.error(fmt::format("{}\nTry 'cutrace --help'.", error.what()));
    return exit_usage;
  } catch (const std::bad_alloc&) {
    console.error("out of memory");
  } catch (const std::exception& error) {
    console.error(error.what());
  }
  return exit_failed;
}

}  // namespace cutrace
