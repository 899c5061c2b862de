// What a Loader and its process say to each other. The socket is the process's standard input.
#pragma once

#include "host/job/dataset/loader.h"
#include "host/job/dataset/wire.h"

namespace cutrace {

inline constexpr std::string_view loader_word = "--serve-as-loader";

/// The parts of a parcel. A request has only the first.
enum LoaderPart : std::uint8_t { message_part, block_part, ply_part };

inline void transfer(Wire& wire, LoadRequest& request) {
  ModelSetup& setup = request.setup;
  wire(request.file, request.name, setup.up, setup.environment, setup.root, setup.mesh, request.bake,
       request.viewpoints, request.aspect, request.threads);
}

inline void transfer(Wire& wire, LoadReply& reply) {
  wire(reply.failure, reply.fit, reply.cover, reply.repairs, reply.warnings, reply.sources, reply.load_seconds,
       reply.build_seconds);
}

}  // namespace cutrace
