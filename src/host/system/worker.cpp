#include "host/system/worker.h"

#include <fcntl.h>
#include <malloc.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <csignal>
#include <cstring>
#include <fstream>
#include <map>

#include "host/system/fail.h"
#include "host/system/read_file.h"
#include "host/system/scoped_timer.h"

namespace cutrace {
namespace {

/// The part of a reply that holds the message of an exception. A service may use the others.
constexpr std::size_t error_part = 3;

/// The folder of the library or program that holds this code. The kernel is asked, since the dynamic loader's name for
/// a library may be relative, and after a change of directory would lead to a stranger's folder.
std::filesystem::path own_folder() {
  const auto address = reinterpret_cast<std::uintptr_t>(&error_part);
  std::ifstream mappings("/proc/self/maps");
  std::uintptr_t start = 0;
  std::uintptr_t end = 0;
  char dash = 0;
  for (std::string rest; std::getline(mappings >> std::hex >> start >> dash >> end, rest);) {
    if (address >= start && address < end) return std::filesystem::path(rest.substr(rest.find('/'))).parent_path();
  }
  fail("cannot find the program that loads models: /proc/self/maps cannot be read");
}

/// `cutrace` lies beside this code, or else where it is installed relative to the library.
std::filesystem::path find_worker_program() {
  if (!worker_program.empty()) return worker_program;
  const std::filesystem::path folder = own_folder();
  return (is_regular_file(folder / "cutrace") ? folder : folder / CUTRACE_BINDIR_FROM_LIBDIR) / "cutrace";
}

/// glibc has these names only from 2.32 on.
std::string signal_name(int number) {
  const std::map<int, std::string> names{{SIGABRT, "SIGABRT"}, {SIGBUS, "SIGBUS"},   {SIGFPE, "SIGFPE"},
                                         {SIGILL, "SIGILL"},   {SIGSEGV, "SIGSEGV"}, {SIGTERM, "SIGTERM"}};
  return names.contains(number) ? names.at(number) : fmt::format("signal {}", number);
}

std::string describe_end(int status) {
  if (!WIFSIGNALED(status)) return fmt::format("ended with status {}", WEXITSTATUS(status));
  if (WTERMSIG(status) == SIGKILL) return "was killed, perhaps for want of memory";
  return fmt::format("crashed with {}", signal_name(WTERMSIG(status)));
}

/// Returns the memory that a process uses. It is polled, since a limit on address space would count what threads and
/// sanitizers reserve and never touch.
double resident_gigabytes(pid_t process) {
  double pages = 0;
  std::ifstream(fmt::format("/proc/{}/statm", process)) >> pages >> pages;
  return pages * static_cast<double>(sysconf(_SC_PAGESIZE)) / 1e9;
}

/// A worker leaves SIGINT and SIGTERM to its parent and dies with it. It leaves no core file, and is the first to be
/// killed when memory runs out.
void set_up_worker_process() {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  prctl(PR_SET_NAME, "cutrace-loader");
  std::signal(SIGINT, SIG_IGN);
  std::signal(SIGTERM, SIG_IGN);
  const rlimit none{};
  setrlimit(RLIMIT_CORE, &none);
  std::ofstream("/proc/self/oom_score_adj") << 1000;
}

}  // namespace

std::optional<Message> Worker::call(const std::string& file, const Message::Parts& request,
                                    const std::function<bool()>& go_on) {
  const auto blame = [&](std::string_view cause) {
    throw FileError(cause.starts_with(file) ? std::string(cause) : fmt::format("{}: {}", file, cause));
  };
  const bool fresh = process_.id() == 0;
  if (fresh) start();
  Message::send(socket_, request);
  // Time is counted in waits, so that a job that was suspended for an hour loses no file.
  constexpr int wait_milliseconds = 10;
  pollfd socket{socket_.get(), POLLIN};
  for (double waits = 1; poll(&socket, 1, wait_milliseconds) <= 0; ++waits) {
    const bool late = waits * wait_milliseconds / 1000 >= limits_.seconds;
    const bool large = resident_gigabytes(process_.id()) > limits_.gigabytes;
    if (!late && !large && go_on()) continue;
    process_.stop(SIGKILL);
    if (late) blame(fmt::format("loading took more than {:g} s; {}", limits_.seconds, limits_.time_hint));
    if (large) blame(fmt::format("loading took more than {:g} GB; {}", limits_.gigabytes, limits_.memory_hint));
    return std::nullopt;
  }
  if (std::optional<Message> reply = Message::receive(socket_)) {
    if (!reply->part(error_part).empty()) blame(reply->text(error_part));
    return reply;
  }
  const int status = process_.stop(SIGKILL);
  if (fresh) blame("the process that read it " + describe_end(status));
  return call(file, request, go_on);  // An earlier file may have left the damage.
}

void Worker::start() {
  const std::string program = find_worker_program();
  const auto refuse = [&](const std::string& cause) { fail("cannot start {} to load models: {}", program, cause); };
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    refuse(std::generic_category().message(errno));
  }
  socket_ = Descriptor(ends[0]);
  {
    const Descriptor theirs(ends[1]);
    const Descriptor nowhere(open("/dev/null", O_WRONLY | O_CLOEXEC));
    const int error = process_.start(program, {"cutrace", std::string(worker_flag), service_},
                                     {.input = theirs.get(), .output = nowhere.get(), .errors = nowhere.get()});
    if (error != 0) refuse(std::generic_category().message(error));
  }
  const std::optional<Message> greeting = Message::receive(socket_);
  if (!greeting) refuse("it " + describe_end(process_.stop(SIGKILL)));
  if (greeting->text(0) != CUTRACE_VERSION) refuse("it is not version " CUTRACE_VERSION);
}

void serve(const std::function<void(const Message&, const Descriptor&)>& answer) {
  set_up_worker_process();
  const Descriptor socket(STDIN_FILENO);
  const auto send_text = [&](std::size_t part, std::string_view text) {
    Message::Parts parts;
    parts[part] = bytes_of(text);
    Message::send(socket, parts);
  };
  send_text(0, CUTRACE_VERSION);
  while (const std::optional<Message> request = Message::receive(socket)) {
    const ScopedTimer timer("model");
    try {
      answer(*request, socket);
    } catch (const std::bad_alloc&) {
      send_text(error_part, "out of memory");
    } catch (const std::exception& error) {
      send_text(error_part, error.what());
    }
    // What a large file left in the heap would count against the next one's limit.
    if (timer.seconds() > 0.1) malloc_trim(0);
  }
}

}  // namespace cutrace
