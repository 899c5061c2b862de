// Work on a stranger's file, in a process of its own, so that a file that crashes or hangs a parser fails alone.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include "cutrace/error.h"
#include "host/system/child.h"
#include "host/system/message.h"

namespace cutrace {

/// The first argument of a program that is started as a worker. The second is the name of the service.
inline constexpr std::string_view worker_flag = "--serve-as-loader";

/// The program that is started as a worker. If it is empty, that is the `cutrace` that came with this code.
inline std::filesystem::path worker_program;

/// What one request may take. Each hint ends the message that says that its limit was passed.
struct WorkerLimits {
  double seconds = 0;
  double gigabytes = 0;
  std::string time_hint;
  std::string memory_hint;
};

/// An error that is the fault of the file and not of the machine: the worker threw an exception, died or passed a
/// limit.
class FileError : public Error {
 public:
  using Error::Error;
};

/// A process that answers requests. It is started when it is first needed, and again after it has died. It ends with
/// the thread that started it.
class Worker {
 public:
  Worker(std::string_view service, WorkerLimits limits) : service_(service), limits_(std::move(limits)) {}

  /// Sends a request about `file` and waits for the reply. Gives up, and returns nothing, once `go_on` is false.
  /// Throws a FileError that starts with the file's name, or another Error if no process can be started.
  std::optional<Message> call(
      const std::string& file, const Message::Parts& request, const std::function<bool()>& go_on = [] { return true; });

 private:
  void start();

  std::string service_;
  WorkerLimits limits_;
  Descriptor socket_;
  Child process_;
};

/// The main loop of a worker. For each request, `answer` either sends one reply to the socket or throws.
void serve(const std::function<void(const Message& request, const Descriptor& socket)>& answer);

}  // namespace cutrace
