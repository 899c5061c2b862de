#include "host/job/dataset/model_preparer.h"

#include "host/job/dataset/model_folder.h"
#include "host/system/output_file.h"
#include "host/system/read_file.h"
#include "host/system/scoped_timer.h"
#include "host/system/serializer.h"

namespace cutrace {

ModelPreparer::ModelPreparer(const DatasetJob& job, std::uint64_t settings, BvhLayout layout, int threads)
    : job_(job),
      settings_(settings),
      file_names_(model_file_names(job)),
      request_{.setup = job.setup, .bake = {job.render.accel, layout}, .threads = threads},
      loader_(dataset_service, {job.limits.seconds, job.limits.gigabytes, "see --load-timeout", "see --load-memory"}) {}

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
  LoadedModel loaded;
  try {
    std::optional<Message> message = loader_.call(model.file, {bytes_of(Serializer::pack(request_))}, go_on);
    if (!message) return std::nullopt;
    loaded.message = std::move(*message);
    Serializer::unpack(loaded.message.text(fields_part), loaded.reply);
  } catch (const FileError& error) {
    return failure(error.what());
  }
  const LoadReply& reply = loaded.reply;

  ModelRecord record{.model = model.path, .settings = settings_, .repairs = reply.repairs, .warnings = reply.warnings};
  record.stamp_files(reply.sources);
  if (!folder->begin(record)) return prepare(model, go_on);
  if (job_.setup.mesh) write_file(folder->path() / mesh_name, loaded.ply());
  const ModelStatus status = folder->record() && !current ? ModelStatus::replaced : ModelStatus::rendered;
  return PreparedModel{success(status, *folder, record), folder->path(),
                       plan_viewpoints(job_.views, folder->name(), job_.aspect()), std::move(loaded)};
}

}  // namespace cutrace
