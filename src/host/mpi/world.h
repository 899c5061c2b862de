// All of the program's MPI.
#pragma once

#include <cstddef>
#include <functional>
#include <mutex>
#include <span>
#include <string>
#include <string_view>

#include "host/system/serializer.h"

namespace cutrace {

/// The ranks of a run. Any thread may send and receive. Waiting sleeps, where MPI's own would spin on a core that
/// should be rendering.
class World {
 public:
  World(int& argc, char**& argv);
  World(const World&) = delete;
  World& operator=(const World&) = delete;
  ~World();

  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return size_; }

  /// This rank's number among those on its machine.
  [[nodiscard]] int local_rank() const { return local_rank_; }

  void send(int rank, int tag, std::span<const std::byte> bytes);

  /// Receives a message whose size is known.
  void receive(int rank, int tag, std::span<std::byte> bytes);

  /// If the work throws, says why and ends every rank: the others would wait for this one for ever.
  void or_abort(const std::function<void()>& work);

 private:
  [[noreturn]] void abort(std::string_view cause);

  std::mutex mutex_;
  int rank_ = 0;
  int size_ = 1;
  int local_rank_ = 0;
};

/// One conversation with another rank, which one thread at a time may hold.
struct Channel {
  World* world = nullptr;
  int rank = 0;
  int tag = 0;

  template <class... Values>
  void send(const Values&... values) const {
    const std::string bytes = Serializer::pack(values...);
    const std::size_t size = bytes.size();
    send_raw(std::span(&size, 1));
    send_raw(std::span(bytes));
  }

  template <class... Values>
  void receive(Values&... values) const {
    std::size_t size = 0;
    receive_raw(std::span(&size, 1));
    std::string bytes(size, '\0');
    receive_raw(std::span(bytes));
    Serializer::unpack(bytes, values...);
  }

  template <class T, std::size_t Count>
  void send_raw(std::span<T, Count> items) const {
    world->send(rank, tag, std::as_bytes(items));
  }

  template <class T, std::size_t Count>
  void receive_raw(std::span<T, Count> items) const {
    world->receive(rank, tag, std::as_writable_bytes(items));
  }
};

}  // namespace cutrace
