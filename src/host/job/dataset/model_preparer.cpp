#include "host/job/dataset/model_preparer.h"

#include "host/job/dataset/model_folder.h"
#include "host/system/output_file.h"
#include "host/system/scoped_timer.h"

namespace cutrace {

ModelPreparer::ModelPreparer(const DatasetJob& job, std::uint64_t settings, BvhLayout layout, int threads)
    : job_(job),
      settings_(settings),
      file_names_(model_file_names(job)),
      request_{.setup = job.setup, .bake = {job.render.accel, layout}, .threads = threads},
      loader_(job.limits) {}

std::optional<PreparedModel> ModelPreparer::prepare(const ModelEntry& model, const std::function<bool()>& go_on) {
  const ScopedTimer timer("prepare model");
  const auto failure = [&](const std::string& message) {
    return PreparedModel{{.model = model, .message = message, .seconds = timer.seconds()}};
  };
  const auto success = [&](ModelStatus status, const ModelFolder& folder, const ModelRecord& record) {
    return ModelOutcome{model, status, folder.name(), "", record.repairs, record.warnings, timer.seconds()};
  };
  const std::optional<ModelFolder> folder = ModelFolder::find(job_.folder, model);
  if (!folder) return failure(model.file + ": every name that its folder could have is taken");
  const bool current = folder->is_current(settings_);
  if (current && folder->holds(file_names_))
    return PreparedModel{success(ModelStatus::kept, *folder, *folder->record())};

  request_.file = model.file;
  std::optional<LoadedModel> loaded = loader_.load(request_, go_on);
  if (!loaded) return std::nullopt;
  const LoadReply& reply = loaded->reply;
  if (reply.failure) return failure(*reply.failure);

  ModelRecord record{.model = model.path, .settings = settings_, .repairs = reply.repairs, .warnings = reply.warnings};
  record.stamp_files(reply.sources);
  if (!folder->begin(record)) return prepare(model, go_on);
  if (job_.setup.mesh) write_file(folder->path() / mesh_name, loaded->ply());
  const ModelStatus status = folder->record() && !current ? ModelStatus::replaced : ModelStatus::rendered;
  return PreparedModel{success(status, *folder, record), folder->path(),
                       plan_viewpoints(job_.views, folder->name(), job_.aspect()), std::move(*loaded)};
}

}  // namespace cutrace
