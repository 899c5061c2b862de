#include "host/job/dataset/model_list.h"

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <map>
#include <optional>
#include <sstream>
#include <unordered_set>

#include "host/import/model.h"
#include "host/import/words.h"
#include "host/job/dataset/model_folder.h"
#include "host/system/fail.h"
#include "host/system/fingerprint.h"

namespace cutrace {
namespace {

namespace fs = std::filesystem;

struct Found {
  fs::path file;
  std::string problem;
};

/// Endings that other kinds of file share, such as .x or .bin, are left out.
bool is_unread_format(const fs::path& file) {
  static const std::unordered_set<std::string> endings{
      ".3dm",  ".3ds",  ".3mf", ".abc", ".ac",     ".amf",    ".b3d",   ".blend", ".c4d",  ".drc", ".dwg",  ".dxf",
      ".ifc",  ".iges", ".igs", ".lwo", ".lws",    ".lxo",    ".ma",    ".max",   ".mb",   ".md2", ".md3",  ".md5mesh",
      ".ms3d", ".off",  ".pmx", ".skp", ".sldasm", ".sldprt", ".splat", ".step",  ".stp",  ".usd", ".usda", ".usdc",
      ".usdz", ".vdb",  ".vox", ".vrm", ".vrml",   ".wrl",    ".x3d",   ".x3db",  ".x3dv", ".ztl"};
  return endings.contains(lower_case(file.extension().native()));
}

/// Links to folders are not followed: a stranger's archive may point anywhere.
void find_models(const fs::path& folder, std::vector<Found>& found) {
  std::vector<fs::directory_entry> entries;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
    if (entry->path().filename() == model_record_name) return;
    entries.push_back(*entry);
  }
  if (error) found.push_back({folder, "cannot read: " + error.message()});
  std::ranges::sort(entries, {}, [](const fs::directory_entry& entry) -> auto& { return entry.path().native(); });
  for (const fs::directory_entry& entry : entries) {
    const bool resource_fork = entry.path().filename().native().starts_with("._");
    if (!entry.is_symlink(error) && entry.is_directory(error)) {
      find_models(entry.path(), found);
    } else if (is_model_file(entry.path()) && !resource_fork) {
      found.push_back({entry.path()});
    } else if (is_unread_format(entry.path()) && !resource_fork) {
      found.push_back({entry.path(), "cutrace does not read this format: export it as glTF"});
    }
  }
}

bool is_present(const fs::path& file) {
  std::error_code absent;
  return exists(file, absent);
}

/// Seeks a listed path in the current folder and then in the list's: first as written, then with / for backslashes.
fs::path find_listed(const std::string& written, const fs::path& list) {
  std::string slashed = written;
  std::ranges::replace(slashed, '\\', '/');
  for (const fs::path& file :
       {fs::path(written), list.parent_path() / written, fs::path(slashed), list.parent_path() / slashed}) {
    if (is_present(file)) return file;
  }
  return written;
}

std::string_view unquoted(std::string_view text) {
  text = trimmed(text);
  return text.size() >= 2 && text.front() == '"' && text.back() == '"' ? text.substr(1, text.size() - 2) : text;
}

/// Drops empty parts and replaces leading dots, so that no part of the name climbs out of the data set or hides in it.
std::string folder_name(const fs::path& wanted) {
  fs::path name;
  for (std::string part : wanted.relative_path()) {
    if (part.starts_with('.')) part[0] = '_';
    if (!part.empty()) name /= part;
  }
  return name.empty() ? "_" : name;
}

/// The first to ask for a name has it, unless other models' folders lie below it.
void rank_names(std::vector<ModelEntry>& models) {
  std::unordered_set<std::string_view> taken{report_name};
  for (const ModelEntry& model : models) {
    const std::string_view name = model.name;
    for (std::size_t cut = name.find('/'); cut != std::string_view::npos; cut = name.find('/', cut + 1)) {
      taken.insert(name.substr(0, cut));
    }
  }
  for (ModelEntry& model : models) model.lost_name = !taken.insert(model.name).second;
}

void set_tails(std::vector<ModelEntry>& models) {
  std::optional<std::string_view> common;
  for (const ModelEntry& model : models) {
    if (!model.problem.empty()) continue;
    const std::string_view path = common.value_or(model.path);
    common = path.substr(0, std::ranges::mismatch(path, model.path).in1 - path.begin());
  }
  const std::string_view folder = common.value_or("").substr(0, common.value_or("").rfind('/') + 1);
  for (ModelEntry& model : models) {
    model.tail = model.path.substr(model.path.starts_with(folder) ? folder.size() : 0);
  }
}

}  // namespace

std::uint64_t ModelEntry::place() const { return Fingerprint().add_bytes(path).value(); }

std::vector<ModelOperand> read_model_list(const fs::path& list) {
  std::ifstream stream(list);  // It may be a pipe.
  std::string content;
  for (std::string line; std::getline(stream, line);) content += line + '\n';
  if (!stream.eof()) fail("{}: cannot read: {}", list.string(), std::generic_category().message(errno));
  if (content.find('\0') != std::string::npos) fail("{}: a list is UTF-8 text with one path on a line", list.string());
  std::ranges::replace(content, '\r', '\n');
  std::istringstream lines(content);
  std::vector<ModelOperand> operands;
  for (std::string line; std::getline(lines, line);) {
    const std::string_view text = trimmed(without_byte_order_mark(line));
    if (unquoted(text).empty()) continue;
    ModelOperand operand{find_listed(std::string(unquoted(text)), list)};
    // A file's own name may hold a tab.
    if (const std::size_t tab = text.find('\t'); tab != std::string_view::npos && !is_present(operand.path)) {
      operand = {find_listed(std::string(unquoted(text.substr(0, tab))), list),
                 std::string(unquoted(text.substr(tab)))};
    }
    if (unquoted(text).starts_with('#') && !is_present(operand.path)) continue;
    if (operand.name.find('\t') != std::string::npos)
      fail("{}: '{}' has more than a path and a name", list.string(), printable(text));
    operands.push_back(std::move(operand));
  }
  return operands;
}

std::vector<ModelEntry> list_models(const std::vector<ModelOperand>& operands) {
  std::vector<ModelEntry> models;
  std::map<std::string, fs::path> real_folders;
  std::unordered_set<std::string> seen;
  const auto add = [&](const fs::path& file, const fs::path& name, const std::string& problem) {
    std::error_code error;
    fs::path& folder = real_folders[file.parent_path()];
    if (folder.empty()) folder = weakly_canonical(absolute(file).parent_path(), error);
    const std::string path = error ? absolute(file) : folder / file.filename();
    if (!seen.insert(path).second) return;
    models.push_back(
        {.file = file, .path = path, .name = problem.empty() ? folder_name(name) : "", .problem = problem});
  };
  for (const auto& [operand, name] : operands) {
    if (operand.empty()) fail("a model's name is empty");
    if (std::error_code absent; !is_directory(operand, absent)) {
      add(operand, name.empty() ? operand.stem() : fs::path(name), "");
      continue;
    }
    std::vector<Found> found;
    find_models(operand, found);
    for (const auto& [file, problem] : found)
      add(file, name / file.lexically_relative(operand).replace_extension(), problem);
  }
  rank_names(models);
  set_tails(models);
  return models;
}

std::vector<ModelEntry> take_shard(std::vector<ModelEntry> models, const Shard& shard) {
  std::vector<ModelEntry> taken;
  for (std::size_t i = shard.index; i < models.size(); i += shard.count) taken.push_back(std::move(models[i]));
  return taken;
}

}  // namespace cutrace
