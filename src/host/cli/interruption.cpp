#include "host/cli/interruption.h"

#include <unistd.h>

#include <atomic>
#include <chrono>
#include <csignal>

#include "host/cli/command.h"

namespace cutrace {
namespace {

using SignalClock = std::chrono::steady_clock;

std::atomic<bool> stops_gently = false;
std::atomic<SignalClock::time_point> first_signal;

void on_stop_signal(int /*number*/) {
  const SignalClock::time_point now = SignalClock::now();
  SignalClock::time_point first;
  // timeout and mpirun deliver one signal twice in a row, so only a later one counts as a second signal.
  const bool insists = !first_signal.compare_exchange_strong(first, now) && now - first >= std::chrono::seconds(1);
  if (!stops_gently || insists) _exit(exit_interrupted);
}

}  // namespace

void handle_signals() {
  std::signal(SIGINT, on_stop_signal);
  std::signal(SIGTERM, on_stop_signal);
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
}

GentleStop::GentleStop() { stops_gently = true; }

GentleStop::~GentleStop() { stops_gently = asked(); }

bool GentleStop::asked() { return first_signal.load() != SignalClock::time_point(); }

}  // namespace cutrace
