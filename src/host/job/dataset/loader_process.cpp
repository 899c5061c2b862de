#include "host/job/dataset/loader_process.h"

#include <tbb/global_control.h>

#include <cstdlib>

#include "host/assimp/reader.h"
#include "host/job/dataset/loader.h"
#include "host/job/dataset/mesh_ply.h"
#include "host/scene/members.h"
#include "host/system/read_file.h"
#include "host/system/scoped_timer.h"

namespace cutrace {
namespace {

/// A model that has several poses is baked here too, although only its values are sent, since that holds it to the
/// limits.
void answer_dataset_request(const Message& message, const Descriptor& socket) {
  LoadRequest request;
  Serializer::unpack(message.text(fields_part), request);
  static const tbb::global_control thread_limit(tbb::global_control::max_allowed_parallelism, request.threads);

  std::optional<ScopedTimer> timer(std::in_place, "load");
  Scene scene;
  const auto [fit, duration, times] =
      import_normalised(request.file, request.setup, request.views, request.dim_lights, scene);
  LoadReply reply{.fit = fit,
                  .figures = count_figures(scene),
                  .moves = times.size() > 1,
                  .repairs = scene.repairs,
                  .warnings = scene.warnings,
                  .sources = SourceReader(request.file, request.setup.root).sources_of(scene)};
  reply.figures.duration = duration;
  const std::string ply = request.setup.mesh ? mesh_ply(scene, times[0]) : "";
  reply.load_seconds = timer->seconds();

  timer.emplace("build");
  Baker baker(scene, request.bake);
  const BakedScene baked = baker.pose(times[0]);
  reply.boxes = culling_boxes(scene, times);
  const std::string values = reply.moves ? Serializer::pack(scene) : "";
  reply.build_seconds = timer->seconds();
  Message::send(socket,
                {bytes_of(Serializer::pack(reply)), reply.moves ? bytes_of(values) : baked.bytes(), bytes_of(ply)});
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
