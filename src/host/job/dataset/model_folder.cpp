#include "host/job/dataset/model_folder.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "host/image/picture_files.h"
#include "host/system/fail.h"
#include "host/system/output_file.h"

namespace cutrace {
namespace {

namespace fs = std::filesystem;

std::set<std::string> names_in(const fs::path& folder) {
  std::set<std::string> names;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) names.insert(entry.path().filename());
  return names;
}

/// Whether it is the temporary file that a killed OutputFile leaves on a network disk.
bool is_draft_name(std::string_view name) { return name.starts_with(".cutrace-") && name.ends_with(".tmp"); }

bool is_view_name(std::string_view name) {
  static const std::set<std::string_view> endings{".png",        ".jpg",        ".exr",   ".depth.exr",
                                                  ".normal.exr", ".albedo.exr", ".id.exr"};
  const std::size_t digits = std::min(name.find_first_not_of("0123456789"), name.size());
  return digits >= 3 && endings.contains(name.substr(digits));
}

/// Lists the folders that a model may have: its own name, that with a suffix, and one at the top of the data set.
std::vector<std::string> candidate_names(const ModelEntry& model) {
  const fs::path name = model.name;
  std::string last = name.filename();
  while (last.size() > 200 || (last.size() < name.filename().native().size() && (last.back() & 0x80) != 0))
    last.pop_back();
  last += "-" + model.id().substr(0, 8);
  return {model.name, name.parent_path() / last, last};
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

/// Returns false if the file exists. Of two runs that try at once, only one succeeds.
bool create_file(const fs::path& file, std::string_view bytes) {
  OutputFile draft(file);
  draft.write(bytes);
  if (linkat(AT_FDCWD, draft.draft_name().c_str(), AT_FDCWD, file.c_str(), AT_SYMLINK_FOLLOW) == 0) return true;
  if (errno == EEXIST) return false;
  draft.commit();  // The disk has no hard links.
  return true;
}

}  // namespace

std::set<std::string> model_file_names(const DatasetJob& job) {
  std::set<std::string> names{std::string(transforms_name)};
  if (job.setup.mesh) names.emplace(mesh_name);
  for (int view = 0; view < job.views.count; ++view) {
    for (const fs::path& file : picture_files(job.folder / job.view_name(view), job.render.aovs))
      names.insert(file.filename());
  }
  return names;
}

ModelFolder::ModelFolder(const fs::path& data_set, std::string name, std::string model_path)
    : name_(std::move(name)),
      path_(data_set / name_),
      model_path_(std::move(model_path)),
      record_(read_model_record(path_ / model_record_name)) {}

std::optional<ModelFolder> ModelFolder::find(const fs::path& data_set, const ModelEntry& model) {
  std::optional<ModelFolder> free;
  for (const std::string& name : candidate_names(model)) {
    if (!is_reachable(data_set, name)) continue;
    ModelFolder folder(data_set, name, model.path);
    std::optional<ModelRecord>& record = folder.record_;
    if (record && record->model == model.path) return folder;
    if (free || (model.lost_name && name == model.name)) continue;
    std::error_code absent;
    if (record && !exists(fs::path(record->model), absent) && record->matches_files(model.path)) {
      record->model = model.path;  // It was moved.
      write_file(folder.path_ / model_record_name, record->json());
      return folder;
    }
    if (!exists(folder.path_) || std::ranges::all_of(names_in(folder.path_), is_draft_name)) free = std::move(folder);
  }
  return free;
}

bool ModelFolder::is_current(std::uint64_t settings) const {
  return record_ && record_->settings == settings && record_->matches_files(model_path_);
}

bool ModelFolder::holds(const std::set<std::string>& names) const {
  return std::ranges::includes(names_in(path_), names);
}

bool ModelFolder::begin(const ModelRecord& record) const {
  std::error_code error;
  create_directories(path_, error);
  if (error) fail("{}: cannot make the folder: {}", path_.string(), error.message());
  if (!record_ && !create_file(path_ / model_record_name, record.json())) return false;
  remove(path_ / transforms_name);
  for (const std::string& name : names_in(path_)) {
    if (is_view_name(name) || is_draft_name(name) || name == mesh_name) remove(path_ / name);
  }
  if (record_) write_file(path_ / model_record_name, record.json());
  return true;
}

}  // namespace cutrace
