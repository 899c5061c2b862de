#include "host/system/message.h"

#include <sys/mman.h>
#include <sys/socket.h>

#include <cerrno>
#include <cstring>
#include <system_error>

#include "host/system/fail.h"

namespace cutrace {
namespace {

/// What crosses the socket: the sizes of the parts, and the file's descriptor.
struct Envelope {
  Envelope() = default;
  Envelope(const Envelope&) = delete;
  Envelope& operator=(const Envelope&) = delete;

  /// Where a part starts in the file. Past the last part, that is the file's size.
  [[nodiscard]] std::size_t start(std::size_t part) const {
    return part == 0 ? 0 : start(part - 1) + (sizes[part - 1] / 64 + 1) * 64;
  }

  std::array<std::size_t, Message::Parts().size()> sizes{};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
  iovec data{&sizes, sizeof sizes};
  msghdr header{.msg_iov = &data, .msg_iovlen = 1, .msg_control = &control, .msg_controllen = sizeof control};
};

[[noreturn]] void cannot_share() {
  fail("cannot pass a model between processes: {}", std::generic_category().message(errno));
}

}  // namespace

bool Message::send(const Descriptor& socket, const Parts& parts) {
  Envelope envelope;
  for (std::size_t i = 0; i < parts.size(); ++i) envelope.sizes[i] = parts[i].size();
  const Descriptor file(memfd_create("cutrace", MFD_CLOEXEC));
  if (!file || ftruncate(file.get(), envelope.start(parts.size())) != 0) cannot_share();
  for (std::size_t i = 0; i < parts.size(); ++i) {
    for (std::size_t done = 0; done < parts[i].size();) {
      const ssize_t written = pwrite(file.get(), &parts[i][done], parts[i].size() - done, envelope.start(i) + done);
      if (written <= 0) cannot_share();
      done += written;
    }
  }
  const int number = file.get();
  cmsghdr* control_header = CMSG_FIRSTHDR(&envelope.header);
  *control_header = {CMSG_LEN(sizeof number), SOL_SOCKET, SCM_RIGHTS};
  std::memcpy(CMSG_DATA(control_header), &number, sizeof number);
  return TEMP_FAILURE_RETRY(sendmsg(socket.get(), &envelope.header, MSG_NOSIGNAL)) > 0;
}

std::optional<Message> Message::receive(const Descriptor& socket) {
  Envelope envelope;
  if (TEMP_FAILURE_RETRY(recvmsg(socket.get(), &envelope.header, MSG_CMSG_CLOEXEC)) <= 0) return std::nullopt;
  cmsghdr* control_header = CMSG_FIRSTHDR(&envelope.header);
  if (control_header == nullptr) fail("cannot pass a model between processes: too many files are open");
  int number = -1;
  std::memcpy(&number, CMSG_DATA(control_header), sizeof number);
  const Descriptor file(number);
  const std::size_t size = envelope.start(envelope.sizes.size());
  void* memory = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_POPULATE, file.get(), 0);
  if (memory == MAP_FAILED) cannot_share();
  Message message;
  message.mapping_.reset(memory, [size](void* start) { munmap(start, size); });
  for (std::size_t i = 0; i < message.parts_.size(); ++i) {
    message.parts_[i] = {static_cast<std::byte*>(memory) + envelope.start(i), envelope.sizes[i]};
  }
  return message;
}

}  // namespace cutrace
