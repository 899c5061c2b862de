// Rank 0 runs the command as cutrace does. The others wait for it to say what they are needed for.
#pragma once

#include <cstdint>
#include <string>

#include "host/mpi/world.h"
#include "host/render/devices.h"

namespace cutrace {

enum class Request : std::uint8_t { quit, lend_devices, render_models };

/// The channel for requests and for the messages that follow from them. Higher tags are for lent devices.
inline Channel control_channel(World& world, int rank) { return {&world, rank, 0}; }

inline void request_of_all(World& world, Request request) {
  for (int rank = 1; rank < world.size(); ++rank) control_channel(world, rank).send(request);
}

/// Opens devices as open_devices does, except that "auto" and "cuda" give the ranks of one machine its GPUs in turn.
inline Devices open_rank_devices(const World& world, const std::string& choice) {
  if (choice != "auto" && choice != "cuda") return open_devices(choice);
  std::vector<std::string> told_by_open_devices;
  const std::vector<int> gpus = choose_gpus("auto", survey_gpus(), told_by_open_devices);
  return open_devices(gpus.size() < 2 ? choice : fmt::format("cuda:{}", gpus[world.local_rank() % gpus.size()]));
}

}  // namespace cutrace
