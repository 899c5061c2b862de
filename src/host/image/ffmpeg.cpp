#include "host/image/ffmpeg.h"

#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <system_error>

#include "host/system/fail.h"

namespace cutrace {

Ffmpeg::Ffmpeg(std::vector<std::string> arguments, std::string subject)
    : subject_(std::move(subject)), messages_(memfd_create("ffmpeg messages", MFD_CLOEXEC)) {
  const auto cannot_start = [&](int error) {
    fail("{}: cannot start ffmpeg: {}", subject_, std::generic_category().message(error));
  };
  // Unlike a pipe, a socket can be written with no SIGPIPE when its reader is gone.
  std::array<int, 2> ends{};
  if (!messages_ || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) cannot_start(errno);
  input_ = Descriptor(ends[0]);
  const Descriptor their_end(ends[1]);
  arguments.insert(arguments.begin(), {"ffmpeg", "-v", "level+error"});
  // In a process group of its own, ffmpeg does not take a Ctrl-C for the end of the video.
  const int error = process_.start(
      "ffmpeg", std::move(arguments),
      {.input = their_end.get(), .output = messages_.get(), .errors = messages_.get(), .own_group = true});
  if (error == ENOENT) {
    fail(
        "{}: a video needs the program ffmpeg, which is not on the PATH: install it (apt install ffmpeg), or write "
        "numbered frames, such as frame-####.png",
        subject_);
  }
  if (error != 0) cannot_start(error);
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
  // Some versions of ffmpeg exit with 0 after a failed write. Its own errors carry their level, which sets them apart
  // from the notices of a loader or a wrapper.
  const std::string said = messages();
  const auto logged = [&](const char* level) { return said.find(level) != std::string::npos; };
  if (status != 0 || logged("[error] ") || logged("[fatal] ")) report(status);
}

int Ffmpeg::wait() {
  input_ = {};
  return process_.wait();
}

std::string Ffmpeg::messages() const {
  std::string said(1 << 16, '\0');
  said.resize(std::max<ssize_t>(pread(messages_.get(), said.data(), said.size(), 0), 0));
  return said.erase(said.find_last_not_of('\n') + 1);
}

void Ffmpeg::refuse(const std::string& cause) const {
  const std::string said = messages();
  fail("{}: ffmpeg failed ({}){}{}", subject_, cause, said.empty() ? "" : ": ", said.substr(0, 1000));
}

void Ffmpeg::report(int status) const {
  refuse(WIFSIGNALED(status) ? fmt::format("signal {}", WTERMSIG(status))
                             : fmt::format("exit status {}", WEXITSTATUS(status)));
}

}  // namespace cutrace
