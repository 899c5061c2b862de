#include "host/mpi/world.h"

#include <mpi.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <thread>

#include "host/cli/command.h"
#include "host/cli/console.h"

namespace cutrace {
namespace {

constexpr std::size_t longest_message = std::size_t{1} << 30;  // MPI counts in ints.

/// Polls under the mutex. The sleeps grow with the wait, so a quick answer is met quickly and a slow one costs nothing.
void poll_until(std::mutex& mutex, std::chrono::microseconds spin, const auto& done) {
  using Clock = std::chrono::steady_clock;
  const Clock::time_point start = Clock::now();
  while (true) {
    {
      const std::scoped_lock lock(mutex);
      if (done()) return;
    }
    const Clock::duration waited = Clock::now() - start;
    if (waited < spin) {
      std::this_thread::yield();
    } else {
      std::this_thread::sleep_for(std::min<Clock::duration>(waited / 16, std::chrono::milliseconds(1)));
    }
  }
}

/// Sends or receives bytes, as `start` is MPI_Isend or MPI_Irecv. Some transports move a long message only while both
/// ends ask about it, so the wait spins for as long as the message would take at 100 MB a second.
void transfer_bytes(auto start, auto bytes, int rank, int tag, std::mutex& mutex) {
  while (!bytes.empty()) {
    const std::size_t size = std::min(bytes.size(), longest_message);
    MPI_Request request = MPI_REQUEST_NULL;
    poll_until(mutex, std::chrono::microseconds(size / 100), [&] {
      if (request == MPI_REQUEST_NULL) start(bytes.data(), size, MPI_BYTE, rank, tag, MPI_COMM_WORLD, &request);
      int done = 0;
      MPI_Test(&request, &done, MPI_STATUS_IGNORE);
      return done != 0;
    });
    bytes = bytes.subspan(size);
  }
}

}  // namespace

World::World(int& argc, char**& argv) {
  int threading = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &threading);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
  MPI_Comm_size(MPI_COMM_WORLD, &size_);
  if (threading < MPI_THREAD_SERIALIZED) abort("this MPI was built without support for threads");
  MPI_Comm machine = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &machine);
  MPI_Comm_rank(machine, &local_rank_);
  MPI_Comm_free(&machine);
}

World::~World() { MPI_Finalize(); }

void World::send(int rank, int tag, std::span<const std::byte> bytes) {
  transfer_bytes(MPI_Isend, bytes, rank, tag, mutex_);
}

void World::receive(int rank, int tag, std::span<std::byte> bytes) {
  transfer_bytes(MPI_Irecv, bytes, rank, tag, mutex_);
}

void World::or_abort(const std::function<void()>& work) {
  try {
    work();
  } catch (const std::exception& error) {
    abort(error.what());
  }
}

void World::abort(std::string_view cause) {
  const std::scoped_lock lock(mutex_);
  Console().error(fmt::format("rank {}: {}", rank_, cause));
  MPI_Abort(MPI_COMM_WORLD, exit_failed);
  std::_Exit(exit_failed);
}

}  // namespace cutrace
