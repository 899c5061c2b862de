#pragma once

#include <sys/types.h>
#include <unistd.h>

#include <string>
#include <vector>

namespace cutrace {

struct ChildSetup {
  int input = STDIN_FILENO;
  int output = STDOUT_FILENO;
  int errors = STDERR_FILENO;
  bool own_group = false;  ///< A Ctrl-C on the terminal is not sent to a process in its own group.
};

/// Another program, started without a shell. It is killed if it still runs when this is destroyed.
class Child {
 public:
  Child() = default;
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  /// A `program` with no slash is sought on the PATH. `words` starts with the name that it runs under.
  /// Returns an errno, or 0 if it started.
  [[nodiscard]] int start(const std::string& program, std::vector<std::string> words, const ChildSetup& setup);

  /// The process id is 0 before the start and after the end.
  [[nodiscard]] pid_t id() const { return id_; }

  /// Both return the wait status, or 0 if nothing runs.
  int wait();
  int stop(int signal);

 private:
  pid_t id_ = 0;
};

}  // namespace cutrace
