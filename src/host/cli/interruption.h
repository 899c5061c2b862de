#pragma once

namespace cutrace {

/// From now on SIGINT and SIGTERM end the program at once, with `exit_interrupted`, and a failed write is an error
/// rather than a signal.
void handle_signals();

/// While one lives, a signal only asks the work to stop, so that it can save what it has. Another signal, a second or
/// more later, ends the program all the same.
class GentleStop {
 public:
  GentleStop();
  ~GentleStop();
  GentleStop(const GentleStop&) = delete;
  GentleStop& operator=(const GentleStop&) = delete;

  [[nodiscard]] static bool asked();
};

}  // namespace cutrace
