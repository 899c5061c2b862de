#include "host/job/dataset/loader_process.h"

#include <malloc.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <tbb/global_control.h>

#include <csignal>
#include <fstream>

#include "host/import/staging/studio.h"
#include "host/job/dataset/loader_messages.h"
#include "host/system/read_file.h"
#include "host/system/scoped_timer.h"

namespace cutrace {
namespace {

/// It ends with its parent and only then, leaves no core file, and is the first to go when memory runs out.
void become_expendable() {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  prctl(PR_SET_NAME, "cutrace-loader");
  std::signal(SIGINT, SIG_IGN);
  std::signal(SIGTERM, SIG_IGN);
  const rlimit none{};
  setrlimit(RLIMIT_CORE, &none);
  std::ofstream("/proc/self/oom_score_adj") << 1000;
}

void bake_and_send(const LoadRequest& request, Scene& scene, const Descriptor& socket) {
  LoadReply reply;
  std::optional<ScopedTimer> timer(std::in_place, "load");
  reply.fit = import_normalised(request.file, request.setup, scene);
  const std::string ply = request.setup.mesh ? mesh_ply(scene) : "";
  reply.load_seconds = timer->seconds();

  timer.emplace("build");
  std::vector<View> views;
  views.reserve(request.viewpoints.size());
  for (const Viewpoint& viewpoint : request.viewpoints) {
    views.push_back(view_from(viewpoint, request.name, static_cast<int>(views.size()), request.aspect));
  }
  Baker baker(scene, request.bake);
  const BakedScene& baked = baker.pose(0, views);
  reply.boxes = culling_boxes(scene);
  reply.build_seconds = timer->seconds();
  reply.repairs = scene.repairs;
  reply.warnings = scene.warnings;
  reply.sources = scene.sources;
  Message::send(socket, {bytes_of(Serializer::pack(reply)), baked.bytes(), bytes_of(ply)});
}

/// The sky is lent to each model's scene in turn.
void answer_request(const LoadRequest& request, Environment& sky, const Descriptor& socket) {
  Scene scene{.environment = std::move(sky)};
  const auto refuse = [&](const std::string& cause) {
    const LoadReply reply{cause.starts_with(request.file) ? cause : request.file + ": " + cause};
    Message::send(socket, {bytes_of(Serializer::pack(reply))});
  };
  try {
    bake_and_send(request, scene, socket);
  } catch (const std::bad_alloc&) {
    refuse("out of memory");
  } catch (const std::exception& error) {
    refuse(error.what());
  }
  sky = std::move(scene.environment);
}

}  // namespace

bool is_loader_call(int argc, const char* const* argv) { return argc == 2 && argv[1] == loader_word; }

int serve_as_loader() {
  become_expendable();
  const Descriptor socket(STDIN_FILENO);
  if (!Message::send(socket, {})) return 1;
  std::optional<tbb::global_control> thread_limit;
  Environment sky;
  while (const std::optional<Message> message = Message::receive(socket)) {
    LoadRequest request;
    Serializer::unpack(message->text(fields_part), request);
    if (!thread_limit) {
      thread_limit.emplace(tbb::global_control::max_allowed_parallelism, request.threads);
      sky = request.setup.environment ? load_environment(*request.setup.environment) : studio_sky();
    }
    const ScopedTimer timer("model");
    answer_request(request, sky, socket);
    // What a large model left in the heap would count against the next one's limit.
    if (timer.seconds() > 0.1) malloc_trim(0);
  }
  return 0;
}

}  // namespace cutrace
