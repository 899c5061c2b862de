#include "host/job/dataset/loader_process.h"

#include <tbb/global_control.h>

#include <cstdlib>

#include "host/assimp/reader.h"
#include "host/import/staging/studio.h"
#include "host/job/dataset/loader.h"
#include "host/system/read_file.h"
#include "host/system/scoped_timer.h"

namespace cutrace {
namespace {

void bake_and_send(const LoadRequest& request, Scene& scene, const Descriptor& socket) {
  LoadReply reply;
  std::optional<ScopedTimer> timer(std::in_place, "load");
  reply.fit = import_normalised(request.file, request.setup, scene);
  reply.sources = SourceReader(request.file, request.setup.root).sources_of(scene);
  const std::string ply = request.setup.mesh ? mesh_ply(scene) : "";
  reply.load_seconds = timer->seconds();

  timer.emplace("build");
  Baker baker(scene, request.bake);
  const BakedScene baked = baker.pose(0);
  reply.boxes = culling_boxes(scene);
  reply.build_seconds = timer->seconds();
  reply.repairs = scene.repairs;
  reply.warnings = scene.warnings;
  Message::send(socket, {bytes_of(Serializer::pack(reply)), baked.bytes(), bytes_of(ply)});
}

/// All of a data set's requests have the same environment, so the sky is loaded once and lent to each model's scene.
void answer_dataset_request(const Message& message, const Descriptor& socket) {
  LoadRequest request;
  Serializer::unpack(message.text(fields_part), request);
  static const tbb::global_control thread_limit(tbb::global_control::max_allowed_parallelism, request.threads);
  static Environment sky = request.setup.environment ? load_environment(*request.setup.environment) : studio_sky();
  Scene scene{.environment = std::move(sky)};
  try {
    bake_and_send(request, scene, socket);
  } catch (...) {
    sky = std::move(scene.environment);
    throw;
  }
  sky = std::move(scene.environment);
}

}  // namespace

void serve_if_worker(int argc, const char* const* argv) {
  worker_program = "/proc/self/exe";
  if (argc != 3 || argv[1] != worker_flag) return;
  assimp_in_this_process = read_with_assimp;
  serve(argv[2] == assimp_service ? answer_assimp_request : answer_dataset_request);
  std::_Exit(0);
}

}  // namespace cutrace
