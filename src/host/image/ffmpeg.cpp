#include "host/image/ffmpeg.h"

#include <spawn.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <system_error>

#include "host/system/fail.h"

namespace cutrace {
namespace {

/// Returns an errno.
int spawn_ffmpeg(pid_t& process, std::vector<std::string>& arguments, int input, int messages) {
  std::string program = "ffmpeg";
  std::vector<char*> words{program.data()};
  for (std::string& argument : arguments) words.push_back(argument.data());
  words.push_back(nullptr);
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, input, STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&files, messages, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&files, messages, STDERR_FILENO);
  // In a group of its own, it does not take a Ctrl-C for the end of the video.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  const int error = posix_spawnp(&process, program.c_str(), &files, &attributes, words.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  return error;
}

}  // namespace

Ffmpeg::Ffmpeg(std::vector<std::string> arguments, std::string subject)
    : subject_(std::move(subject)), messages_(memfd_create("ffmpeg messages", MFD_CLOEXEC)) {
  const auto refuse = [&](int error) {
    fail("{}: cannot start ffmpeg: {}", subject_, std::generic_category().message(error));
  };
  // Unlike a pipe, a socket can be written with no SIGPIPE when its reader is gone.
  std::array<int, 2> ends{};
  if (!messages_ || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) refuse(errno);
  input_ = Descriptor(ends[0]);
  const Descriptor their_end(ends[1]);
  const int error = spawn_ffmpeg(process_, arguments, their_end.get(), messages_.get());
  if (error == ENOENT) {
    fail(
        "{}: a video needs the program ffmpeg, which is not on the PATH: install it (apt install ffmpeg), or write "
        "numbered frames, such as frame-####.png",
        subject_);
  }
  if (error != 0) refuse(error);
}

Ffmpeg::~Ffmpeg() {
  if (process_ == 0) return;
  kill(process_, SIGKILL);
  wait();
}

void Ffmpeg::feed(std::span<const std::uint8_t> bytes) {
  while (!bytes.empty()) {
    const ssize_t sent = send(input_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) report(wait());
    if (sent > 0) bytes = bytes.subspan(sent);
  }
}

void Ffmpeg::finish() {
  const int status = wait();
  // Some versions end with status 0 after a failed write. It is told to print errors only, so any word is one.
  if (status != 0 || lseek(messages_.get(), 0, SEEK_END) != 0) report(status);
}

int Ffmpeg::wait() {
  input_ = {};
  int status = 0;
  while (process_ != 0 && waitpid(process_, &status, 0) < 0 && errno == EINTR) continue;
  process_ = 0;
  return status;
}

void Ffmpeg::report(int status) const {
  std::string said(400, '\0');
  said.resize(std::max<ssize_t>(pread(messages_.get(), said.data(), said.size(), 0), 0));
  said.erase(said.find_last_not_of('\n') + 1);
  const std::string ending = WIFSIGNALED(status) ? fmt::format("signal {}", WTERMSIG(status))
                                                 : fmt::format("exit status {}", WEXITSTATUS(status));
  fail("{}: ffmpeg failed ({}){}{}", subject_, ending, said.empty() ? "" : ": ", said);
}

}  // namespace cutrace
