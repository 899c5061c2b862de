#include "host/job/dataset/loader.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <fstream>

#include "host/job/dataset/loader_messages.h"
#include "host/system/read_file.h"

namespace cutrace {
namespace {

std::string describe_end(int status) {
  if (!WIFSIGNALED(status)) return fmt::format("ended with status {}", WEXITSTATUS(status));
  if (WTERMSIG(status) == SIGKILL) return "was killed, perhaps for want of memory";
  return fmt::format("crashed with SIG{}", sigabbrev_np(WTERMSIG(status)));
}

}  // namespace

std::string_view LoadedModel::ply() const { return message.text(ply_part); }

BakedScene LoadedModel::drop_views(int count) {
  const std::span<std::byte> buffer = message.part(buffer_part);
  SceneView& scene = reinterpret_cast<BufferHeader*>(buffer.data())->offsets;
  scene.cameras.offset += sizeof(device::Camera) * scene.camera_poses * count;
  scene.cameras.size -= scene.camera_poses * count;
  return BakedScene(buffer);
}

std::optional<LoadedModel> Loader::load(const LoadRequest& request, const std::function<bool()>& go_on) {
  const auto failure = [&](const std::string& cause) { return LoadedModel{{request.file + ": " + cause}}; };
  const bool fresh = process_.id() == 0;
  if (fresh) start();
  Message::send(socket_, {bytes_of(Serializer::pack(request))});
  // Time is counted in waits, so that a job that was suspended for an hour loses no model.
  constexpr int wait_milliseconds = 10;
  pollfd reply{socket_.get(), POLLIN};
  for (double waits = 1; poll(&reply, 1, wait_milliseconds) <= 0; ++waits) {
    const bool late = waits * wait_milliseconds / 1000 >= limits_.seconds;
    const bool large = resident_gigabytes() > limits_.gigabytes;
    if (!late && !large && go_on()) continue;
    process_.stop(SIGKILL);
    if (late) return failure(fmt::format("loading took more than {:g} s; see --load-timeout", limits_.seconds));
    if (large) return failure(fmt::format("loading took more than {:g} GB; see --load-memory", limits_.gigabytes));
    return std::nullopt;
  }
  if (std::optional<Message> message = Message::receive(socket_)) {
    LoadedModel loaded{.message = std::move(*message)};
    Serializer::unpack(loaded.message.text(fields_part), loaded.reply);
    return loaded;
  }
  const int status = process_.stop(SIGKILL);
  // An earlier model may have left the damage.
  return fresh ? failure("the process that read it " + describe_end(status)) : load(request, go_on);
}

void Loader::start() {
  const auto refuse = [&](const std::string& cause) {
    fail("cannot start {} to load models: {}", program_.string(), cause);
  };
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    refuse(std::generic_category().message(errno));
  }
  socket_ = Descriptor(ends[0]);
  {
    const Descriptor theirs(ends[1]);
    const Descriptor nowhere(open("/dev/null", O_WRONLY | O_CLOEXEC));
    const int error = process_.start(program_, {"cutrace", std::string(loader_word)},
                                     {.input = theirs.get(), .output = nowhere.get(), .errors = nowhere.get()});
    if (error != 0) refuse(std::generic_category().message(error));
  }
  if (!Message::receive(socket_)) refuse("it " + describe_end(process_.stop(SIGKILL)));
}

/// A limit on address space would count what threads and sanitizers reserve and never touch.
double Loader::resident_gigabytes() const {
  double pages = 0;
  std::ifstream(fmt::format("/proc/{}/statm", process_.id())) >> pages >> pages;
  return pages * static_cast<double>(sysconf(_SC_PAGESIZE)) / 1e9;
}

}  // namespace cutrace
