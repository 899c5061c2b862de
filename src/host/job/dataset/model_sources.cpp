#include "host/job/dataset/model_sources.h"

#include <set>

#include "host/import/file_search.h"
#include "host/job/dataset/file_state.h"

namespace cutrace {
namespace {

namespace fs = std::filesystem;

/// Replaces the folder where a path starts with it.
void replace_folder(std::string& text, const std::string& folder, const fs::path& replacement) {
  const auto is_break = [&](std::size_t at) {
    return at >= text.size() || std::string_view(" '\"():;,").find(text[at]) != std::string_view::npos;
  };
  for (std::size_t at = text.find(folder); at != std::string::npos; at = text.find(folder, at + 1)) {
    if (at > 0 && !is_break(at - 1)) continue;
    const std::size_t end = at + folder.size();
    if (is_break(end)) {
      text.replace(at, folder.size(), replacement.empty() ? "." : replacement.native());
    } else if (text[end] == '/') {
      text.replace(at, folder.size() + 1, (replacement / "").native());
    }
  }
}

}  // namespace

SourceReader::SourceReader(const fs::path& model, fs::path root)
    : folder_(model.parent_path()), name_(model.filename()), root_(std::move(root)) {}

std::uint64_t SourceReader::hash_of(const std::string& file) {
  const auto [entry, is_new] = hashes_.try_emplace(file);
  if (is_new) entry->second = content_hash(folder_ / file);
  return entry->second;
}

std::uint64_t SourceReader::stamp(const ModelSources& sources) const {
  Fingerprint stamp;
  add_stamp(stamp, folder_ / name_);
  for (const std::string& file : sources.files) add_stamp(stamp, folder_ / file);
  for (const std::string& file : sources.missing) add_stamp(stamp, folder_ / file);
  // Another root may allow what was missing.
  if (!sources.missing.empty()) stamp.add_bytes(root_.native());
  return stamp.value();
}

ModelSources SourceReader::refreshed(ModelSources sources) {
  sources.stamp = stamp(sources);
  sources.own_content = own_content();
  Fingerprint content;
  content.add(sources.own_content);
  for (const std::string& file : sources.files) content.add(hash_of(file));
  sources.content = content.value();
  return sources;
}

/// A relative path keeps the links that it goes through, since those move with the model.
fs::path SourceReader::from_folder(const fs::path& file) const {
  if (folder_.empty() ? file.is_relative() : lies_within(file, folder_)) return file.lexically_proximate(folder_);
  std::error_code error;
  return proximate(file, folder_ / ".", error);
}

ModelSources SourceReader::sources_of(const Scene& scene) {
  std::set<std::string> files;
  for (const fs::path& file : scene.sources) files.insert(from_folder(file));
  files.erase(name_);
  std::set<std::string> missing;
  FileSearch search{ModelRoot(folder_ / name_, root_)};
  for (const fs::path& sought : scene.missing_sources) {
    const fs::path file = from_folder(sought);
    // The last folder that exists on the way changes when the file appears, in any letter case.
    missing.insert({file, "." / search.follow_in_any_case(folder_ / ".", file.parent_path()).reached});
  }
  return refreshed({{files.begin(), files.end()}, {missing.begin(), missing.end()}});
}

std::string with_relative_paths(std::string message, const ModelEntry& model, const fs::path& start) {
  for (const fs::path file : {model.file, model.path}) {
    fs::path replacement = start;
    for (fs::path folder = file.parent_path(); file.is_absolute() && folder.has_relative_path();
         folder = folder.parent_path()) {
      replace_folder(message, folder, replacement);
      replacement /= "..";
    }
  }
  return message;
}

}  // namespace cutrace
