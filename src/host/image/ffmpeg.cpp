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
  const auto refuse = [&](int error) {
    fail("{}: cannot start ffmpeg: {}", subject_, std::generic_category().message(error));
  };
  // Unlike a pipe, a socket can be written with no SIGPIPE when its reader is gone.
  std::array<int, 2> ends{};
  if (!messages_ || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) refuse(errno);
  input_ = Descriptor(ends[0]);
  const Descriptor their_end(ends[1]);
  arguments.insert(arguments.begin(), "ffmpeg");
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
  if (error != 0) refuse(error);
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
  // Some versions of ffmpeg exit with 0 after a failed write. It prints errors only, so any output is a failure.
  if (status != 0 || lseek(messages_.get(), 0, SEEK_END) != 0) report(status);
}

int Ffmpeg::wait() {
  input_ = {};
  return process_.wait();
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
