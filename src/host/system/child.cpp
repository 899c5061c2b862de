#include "host/system/child.h"

#include <spawn.h>
#include <sys/wait.h>

#include <algorithm>
#include <cerrno>
#include <csignal>

namespace cutrace {

Child::~Child() { stop(SIGKILL); }

int Child::start(const std::string& program, std::vector<std::string> words, const ChildSetup& setup) {
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  posix_spawn_file_actions_t streams;
  posix_spawn_file_actions_init(&streams);
  posix_spawn_file_actions_adddup2(&streams, setup.input, STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&streams, setup.output, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&streams, setup.errors, STDERR_FILENO);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  if (setup.own_group) posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  pid_t id = 0;
  const int error = posix_spawnp(&id, program.c_str(), &streams, &attributes, pointers.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&streams);
  if (error == 0) id_ = id;
  return error;
}

int Child::wait() {
  int status = 0;
  while (id_ != 0 && waitpid(id_, &status, 0) < 0 && errno == EINTR) continue;
  id_ = 0;
  return status;
}

int Child::stop(int signal) {
  if (id_ != 0) kill(id_, signal);
  return wait();
}

}  // namespace cutrace
