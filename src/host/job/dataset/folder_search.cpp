#include "host/job/dataset/folder_search.h"

#include <algorithm>
#include <array>

#include "host/system/fail.h"
#include "host/system/fingerprint.h"

namespace cutrace {
namespace {

namespace fs = std::filesystem;

/// What a suffix is added to: the model's name, cut to leave room, in its own place and at the top of the data set.
std::vector<fs::path> stems_of(const ModelEntry& model) {
  const fs::path name = model.name;
  std::string last = name.filename();
  while (last.size() > 200 || (last.size() < name.filename().native().size() && (last.back() & 0x80) != 0))
    last.pop_back();
  if (!name.has_parent_path()) return {last};
  return {name.parent_path() / last, last};
}

std::string suffixed(const fs::path& stem, const Fingerprint& hash) {
  return fmt::format("{}-{:016x}", stem.native(), hash.value());
}

/// The folders that a new model tries first, in order.
std::vector<std::string> usual_names(const ModelEntry& model) {
  std::vector<std::string> names;
  if (!model.lost_name) names.push_back(model.name);
  for (const fs::path& stem : stems_of(model)) names.push_back(suffixed(stem, Fingerprint().add_bytes(model.tail)));
  return names;
}

/// Whether each step down is absent or a true folder, and none but the last is a model's.
bool is_reachable(fs::path place, const fs::path& name) {
  constexpr std::size_t longest_path = 4000;
  if ((place / name).native().size() > longest_path || *name.begin() == report_name) return false;
  std::error_code error;
  bool at_top = true;
  for (const fs::path& step : name) {
    if (!std::exchange(at_top, false) && exists(place / model_record_name, error)) return false;
    place /= step;
    const fs::file_type type = symlink_status(place, error).type();
    if (type != fs::file_type::directory) return type == fs::file_type::not_found;
  }
  return true;
}

std::string reversed(const std::string& text) { return {text.rbegin(), text.rend()}; }

void add_matches(const std::multimap<std::uint64_t, std::string>& index, std::uint64_t key,
                 std::vector<std::string>& names) {
  for (auto [entry, end] = index.equal_range(key); entry != end; ++entry) names.push_back(entry->second);
}

}  // namespace

std::optional<ModelFolder> FolderSearch::open(const std::string& name) const {
  return is_reachable(job_.folder, name) ? std::optional(ModelFolder(job_.folder, name)) : std::nullopt;
}

/// Each folder is listed once, and each record read once, however many models ask.
const FolderSearch::Namesakes& FolderSearch::namesakes(const fs::path& stem) {
  const std::scoped_lock lock(mutex_);
  const fs::path parent = stem.parent_path();
  const auto [listing, is_new] = listings_.try_emplace(parent);
  std::error_code error;
  for (auto entry = is_new ? fs::directory_iterator(job_.folder / parent, error) : fs::directory_iterator();
       !error && entry != fs::directory_iterator(); entry.increment(error)) {
    const std::string name = entry->path().filename();
    const std::size_t dash = name.find_last_not_of("0123456789abcdef");
    if (dash == std::string::npos || name[dash] != '-' || name.size() - dash <= 8) continue;
    listing->second[name.substr(0, dash)].unread.push_back(parent / name);
  }
  static const Namesakes none;
  const auto found = listing->second.find(stem.filename());
  if (found == listing->second.end()) return none;
  Namesakes& group = found->second;
  for (const std::string& name : std::exchange(group.unread, {})) {
    const std::optional<ModelFolder> folder = open(name);
    if (!folder || !folder->record()) continue;
    const ModelRecord& record = *folder->record();
    group.by_place.emplace(record.place, name);
    if (record.is_old()) {
      group.by_reversed_old_path.emplace(reversed(record.old_path), name);
    } else if (!job_.lists(record.place)) {
      group.by_content.emplace(record.sources.content, name);
      group.source_lists[record.sources.own_content].insert(record.sources.files);
    }
  }
  return group;
}

std::vector<std::string> FolderSearch::likely_namesakes(const ModelEntry& model, SourceReader& reader) {
  std::vector<std::string> names;
  const std::string tail = reversed("/" + model.tail);
  for (const fs::path& stem : stems_of(model)) {
    const Namesakes& group = namesakes(stem);
    add_matches(group.by_place, model.place(), names);
    if (!group.source_lists.empty() && group.source_lists.contains(reader.own_content())) {
      for (const std::vector<std::string>& files : group.source_lists.at(reader.own_content())) {
        add_matches(group.by_content, reader.refreshed({files}).content, names);
      }
    }
    const auto& old = group.by_reversed_old_path;
    for (auto entry = old.lower_bound(tail); entry != old.end() && entry->first.starts_with(tail); ++entry) {
      names.push_back(entry->second);
    }
  }
  return names;
}

/// An old record has no hash of the content. If its files are gone, the end of its path has to do.
bool FolderSearch::is_same_model(const ModelRecord& record, const ModelEntry& model, SourceReader& reader) const {
  if (record.model != fs::path(model.file).filename()) return false;
  if (record.place != model.place() && job_.lists(record.place)) return false;
  if (!record.is_old()) {
    return record.sources.own_content == reader.own_content() &&
           record.sources.content == reader.refreshed(record.sources).content;
  }
  if (std::error_code absent; !exists(fs::path(record.old_path), absent)) {
    return record.old_path.ends_with("/" + model.tail);
  }
  return SourceReader(record.old_path, {}).refreshed(record.sources).content ==
         reader.refreshed(record.sources).content;
}

std::optional<ModelFolder> FolderSearch::find(const ModelEntry& model, SourceReader& reader, const Filter& filter) {
  std::vector<ModelFolder> folders;
  const auto is_here = [&](const ModelFolder& folder) {
    return folder.record() && folder.record()->place == model.place();
  };
  // A model that has neither moved nor changed is found without reading its files.
  const auto finds_unchanged = [&](const std::vector<std::string>& names) {
    return std::ranges::any_of(names, [&](const std::string& name) {
      std::optional<ModelFolder> folder = open(name);
      if (!folder) return false;
      const ModelFolder& added = folders.emplace_back(std::move(*folder));
      if (!is_here(added)) return false;
      const ModelRecord& record = *added.record();
      return record.is_old() ? record.old_stamp_holds : record.sources.stamp == reader.stamp(record.sources);
    });
  };
  const std::vector<std::string> usual = usual_names(model);
  if (finds_unchanged(usual) || (model.lost_name && finds_unchanged({model.name})) ||
      finds_unchanged(likely_namesakes(model, reader))) {
    return filter(folders.back()) ? std::optional(folders.back()) : std::nullopt;
  }
  std::erase_if(folders, std::not_fn(filter));
  const std::array<Filter, 3> claims{
      [&](const ModelFolder& folder) { return folder.record() && is_same_model(*folder.record(), model, reader); },
      is_here,
      [&](const ModelFolder& folder) {
        return folder.has_lost_record() && std::ranges::count(usual, folder.name()) > 0;
      }};
  for (const Filter& claim : claims) {
    if (const auto found = std::ranges::find_if(folders, claim); found != folders.end()) return *found;
  }
  return std::nullopt;
}

std::optional<ModelFolder> FolderSearch::find_free(const ModelEntry& model, std::uint64_t content) const {
  constexpr int most_attempts = 1000;
  std::vector<std::string> names = usual_names(model);
  for (int attempt = 0; attempt < most_attempts; ++attempt) {
    for (const std::string& name : std::exchange(names, {})) {
      if (std::optional<ModelFolder> folder = open(name); folder && folder->is_free()) return folder;
    }
    for (const fs::path& stem : stems_of(model)) {
      names.push_back(suffixed(stem, Fingerprint().add_bytes(model.tail).add(content, attempt)));
    }
  }
  return std::nullopt;
}

bool has_other_settings(const ModelFolder& folder, const SettingsHash& settings, const ModelPlan& plan) {
  return folder.is_finished() && folder.record() && !settings.matches(*folder.record(), plan.hash);
}

void refuse_other_settings(const DatasetJob& job, const SettingsHash& settings, const std::vector<ModelEntry>& models) {
  FolderSearch search(job);
  const auto any = [](const ModelFolder&) { return true; };
  for (const ModelEntry& model : models) {
    if (!model.problem.empty()) continue;
    SourceReader reader(model.file, job.setup.root);
    const auto differs = [&](const ModelFolder& folder) {
      return folder.is_finished() &&
             has_other_settings(folder, settings, job.planner ? job.plan_of(model) : ModelPlan{});
    };
    // The filter spares hashing the models whose folders are in order.
    if (!search.find(model, reader, differs)) continue;
    if (const std::optional<ModelFolder> folder = search.find(model, reader, any); folder && differs(*folder)) {
      fail(
          "{} was made with other settings, so nothing is changed. Give the options that it was made with, name "
          "another folder, or add --replace to render it again",
          folder->path().string());
    }
  }
}

void visit_finished_models(const fs::path& data_set, const std::function<bool(const ModelFolder&)>& visit) {
  std::error_code error;
  for (fs::recursive_directory_iterator entry(data_set, fs::directory_options::skip_permission_denied, error), end;
       !error && entry != end; entry.increment(error)) {
    if (std::error_code gone; entry->is_symlink(gone) || !entry->is_directory(gone)) continue;
    const ModelFolder folder(data_set, entry->path().lexically_relative(data_set));
    if (folder.record()) entry.disable_recursion_pending();
    if (folder.record() && folder.is_finished() && !visit(folder)) return;
  }
}

std::optional<ModelRecord> any_finished_model(const fs::path& data_set) {
  std::optional<ModelRecord> found;
  visit_finished_models(data_set, [&](const ModelFolder& folder) {
    found = folder.record();
    return false;
  });
  return found;
}

}  // namespace cutrace
