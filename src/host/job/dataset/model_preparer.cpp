#include "host/job/dataset/model_preparer.h"

#include "host/job/dataset/transforms_file.h"
#include "host/system/output_file.h"
#include "host/system/read_file.h"
#include "host/system/scoped_timer.h"
#include "host/system/serializer.h"

namespace cutrace {
namespace {

PreparedModel failure(const ModelEntry& model, const std::optional<ModelFolder>& folder, const std::string& message) {
  return {{.model = model, .name = folder ? folder->name() : "", .message = message}};
}

/// The model's sources as they are now, if they are those of the record. Nothing may also mean that only a load can
/// tell.
std::optional<ModelSources> same_sources(const ModelRecord& record, SourceReader& reader, const LoadReply* loaded) {
  const ModelSources& stored = record.sources;
  if (loaded != nullptr)
    return loaded->sources.content == stored.content ? std::optional(loaded->sources) : std::nullopt;
  if (reader.stamp(stored) == stored.stamp) return stored;
  if (!stored.missing.empty()) return std::nullopt;
  const ModelSources now = reader.refreshed(stored);
  return now.content == stored.content ? std::optional(now) : std::nullopt;
}

/// The same for an old record. Only its warnings hint at a missing file, and only its stamp at a change.
std::optional<ModelSources> same_old_sources(const ModelRecord& record, bool moved, SourceReader& reader,
                                             const LoadReply* loaded) {
  if (!moved && !record.old_stamp_holds) return std::nullopt;
  if (!moved && record.warnings.empty()) return reader.refreshed(record.sources);
  if (loaded == nullptr || loaded->sources.files.size() > record.sources.files.size()) return std::nullopt;
  return loaded->sources;
}

}  // namespace

void PreparedModel::warn(const std::string& cause) {
  outcome.warnings.push_back(outcome.model.file + ": " + cause);
  record.warnings.push_back(record.model + ": " + cause);
}

ModelPreparer::ModelPreparer(const DatasetJob& job, const SettingsHash& settings, FolderSearch& search,
                             Migration& migration, BvhLayout layout, int threads)
    : job_(job),
      settings_(settings),
      search_(search),
      migration_(migration),
      files_(files_of(job)),
      request_{.setup = job.setup, .bake = {job.render.accel, layout}, .threads = threads},
      loader_(dataset_service, {job.limits.seconds, job.limits.gigabytes, "see --load-timeout", "see --load-memory"}) {}

std::optional<PreparedModel> ModelPreparer::prepare(const ModelEntry& model, const std::function<bool()>& go_on) {
  if (!model.problem.empty()) return failure(model, std::nullopt, model.file + ": " + model.problem);
  const ScopedTimer timer("prepare model");
  std::optional<PreparedModel> prepared = settle(model, go_on);
  if (prepared) prepared->outcome.seconds = timer.seconds();
  return prepared;
}

/// It starts over after the load, and whenever another run has been at the folder.
std::optional<PreparedModel> ModelPreparer::settle(const ModelEntry& model, const std::function<bool()>& go_on) {
  Candidate candidate{model, SourceReader(model.file, job_.setup.root), job_.plan_of(model)};
  files_.views = candidate.plan.views.count * job_.lighting.draws;
  std::optional<LoadedModel>& loaded = candidate.loaded;
  // A model that only seems to be an old record's has to have its bounds too.
  const auto fits = [&](const ModelFolder& folder) {
    const std::optional<ModelRecord>& record = folder.record();
    return !loaded || !record || !record->is_old() || record->place == model.place() ||
           !has_other_fit(folder.path() / transforms_name, loaded->reply.fit);
  };
  while (true) {
    std::optional<ModelFolder> folder = search_.find(model, candidate.reader, fits);
    if (folder && !job_.replace &&
        (folder->has_lost_record() || has_other_settings(*folder, settings_, candidate.plan))) {
      return failure(model, folder,
                     fmt::format("{}: {} {}: add --replace to render it again", model.file, folder->name(),
                                 folder->record() ? "was made with other settings" : "has lost its .cutrace.json"));
    }
    const std::optional<ModelRecord> kept = folder ? kept_record(*folder, candidate) : std::nullopt;
    if (!kept && !loaded) {
      request_.file = model.file;
      request_.views = candidate.plan.views;
      request_.dim_lights = !job_.lighting.skies->choice() && candidate.plan.skies.empty();
      try {
        std::optional<Message> message = loader_.call(model.file, {bytes_of(Serializer::pack(request_))}, go_on);
        if (!message) return std::nullopt;
        loaded.emplace().message = std::move(*message);
        Serializer::unpack(loaded->message.text(fields_part), loaded->reply);
      } catch (const FileError& error) {
        return failure(model, folder, error.what());
      }
      continue;
    }
    if (!folder) {
      folder = search_.find_free(model, loaded->reply.sources.content);
      // Another run may have given this very model a folder since the search.
      if (search_.find(model, candidate.reader, fits)) continue;
    }
    if (!folder) return failure(model, folder, model.file + ": every name that its folder could have is taken");
    if (!kept && !migration_.complete(go_on)) return std::nullopt;
    if (!kept || folder->record()->is_old() || kept->json() != folder->record()->json()) {
      std::optional<Descriptor> lock = folder->lock(go_on);
      if (!lock) return std::nullopt;
      if (folder->is_outdated()) continue;
      if (!kept) return begin(*folder, std::move(*lock), candidate);
      folder->update(*kept);
    }
    return PreparedModel{
        {model, ModelStatus::kept, folder->name(), "", kept->repairs, kept->warnings, 0, kept->figures}};
  }
}

/// The folder's record, brought up to date, if its views can be kept.
std::optional<ModelRecord> ModelPreparer::kept_record(const ModelFolder& folder, Candidate& candidate) const {
  if (!folder.record() || !settings_.matches(*folder.record(), candidate.plan.hash)) return std::nullopt;
  const ModelRecord& record = *folder.record();
  const ModelEntry& model = candidate.model;
  const LoadReply* loaded = candidate.loaded ? &candidate.loaded->reply : nullptr;
  const std::optional<ModelSources> sources =
      record.is_old() ? same_old_sources(record, record.place != model.place(), candidate.reader, loaded)
                      : same_sources(record, candidate.reader, loaded);
  const std::optional<ModelFiles> files = sources ? folder.whole_files(files_) : std::nullopt;
  if (!files) return std::nullopt;
  ModelRecord kept = record.is_old() && loaded != nullptr
                         ? new_record(candidate, *sources, loaded->repairs, loaded->warnings)
                         : new_record(candidate, *sources, record.repairs, record.warnings);
  kept.files = *files;
  kept.figures = record.figures;
  return kept;
}

ModelRecord ModelPreparer::new_record(const Candidate& candidate, ModelSources sources,
                                      std::vector<std::string> repairs, std::vector<std::string> warnings) const {
  const ModelEntry& model = candidate.model;
  for (std::vector<std::string>* notes : {&repairs, &warnings}) {
    for (std::string& note : *notes) note = with_relative_paths(note, model, "");
  }
  return {.model = std::filesystem::path(model.file).filename(),
          .place = model.place(),
          .settings = settings_.value(candidate.plan.hash),
          .sources = std::move(sources),
          .files = files_,
          .repairs = std::move(repairs),
          .warnings = std::move(warnings)};
}

PreparedModel ModelPreparer::begin(const ModelFolder& folder, Descriptor lock, Candidate& candidate) const {
  const ModelEntry& model = candidate.model;
  if (const std::optional<std::string> name = folder.file_in_the_way(files_)) {
    return failure(
        model, folder,
        fmt::format("{}: {}/{} is not cutrace's, and would be lost: move it", model.file, folder.name(), *name));
  }
  const LoadReply& reply = candidate.loaded->reply;
  const ModelRecord record = new_record(candidate, reply.sources, reply.repairs, reply.warnings);
  folder.begin(record);
  if (job_.setup.mesh) write_file(folder.path() / mesh_name, candidate.loaded->ply());
  const ModelStatus status = folder.is_finished() ? ModelStatus::replaced : ModelStatus::rendered;
  return {{model, status, folder.name(), "", reply.repairs, reply.warnings},
          folder,
          std::move(lock),
          record,
          plan_frames(job_, candidate.plan, folder.name(), reply.figures.duration),
          std::move(*candidate.loaded)};
}

}  // namespace cutrace
