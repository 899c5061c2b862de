// What a Loader and its process say to each other. The socket is the process's standard input.
#pragma once

#include "host/job/dataset/loader.h"
#include "host/system/serializer.h"

namespace cutrace {

inline constexpr std::string_view loader_word = "--serve-as-loader";

/// The parts of a parcel. A request has only the first.
enum LoaderPart : std::uint8_t { fields_part, buffer_part, ply_part };

inline void transfer(Serializer& serializer, LoadRequest& request) {
  ModelSetup& setup = request.setup;
  serializer(request.file, request.name, setup.up, setup.environment, setup.root, setup.mesh, request.bake,
             request.viewpoints, request.aspect, request.threads);
}

inline void transfer(Serializer& serializer, LoadReply& reply) {
  serializer(reply.failure, reply.fit, reply.boxes, reply.repairs, reply.warnings, reply.sources, reply.load_seconds,
             reply.build_seconds);
}

}  // namespace cutrace
