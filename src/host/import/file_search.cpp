#include "host/import/file_search.h"

#include <unistd.h>

#include <algorithm>
#include <vector>

#include "host/import/import.h"
#include "host/import/words.h"

namespace cutrace {
namespace {

using Path = std::filesystem::path;

/// The path as written, its bare name, its other tails, and the name in the folders where downloads keep textures.
std::vector<Path> likely_paths(const Path& written) {
  constexpr int longest_tail = 4;
  std::vector<Path> paths{written, written.filename()};
  Path head = written.parent_path();
  for (int i = 1; i < longest_tail && head.has_filename() && head.filename() != ".."; ++i) {
    paths.push_back(head.filename() / paths.back());
    head = head.parent_path();
  }
  for (const char* folder : {"textures", "images", "maps", "../textures", "../images", "../materials/textures"}) {
    paths.push_back(folder / written.filename());
  }
  return paths;
}

/// Lists a folder once. Of names that differ only by case, the first in order is kept.
const std::map<std::string, std::string>& listing_of(const Path& folder, FileSearch& search) {
  std::error_code error;
  const auto [listing, is_new] = search.listings.try_emplace(canonical(folder, error));
  if (!is_new || !search.root.holds(folder)) return listing->second;
  for (std::filesystem::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
    const std::string name = entry->path().filename();
    std::string& kept = listing->second[lower_case(name)];
    if (kept.empty() || name < kept) kept = name;
  }
  return listing->second;
}

}  // namespace

FileSearch::Followed FileSearch::follow_in_any_case(const Path& folder, const Path& relative) {
  Path reached;
  for (const Path& step : relative) {
    if (std::error_code error; exists(folder / reached / step, error)) {
      reached /= step;
      continue;
    }
    const auto& names = listing_of(folder / reached, *this);
    const auto name = names.find(lower_case(step.native()));
    if (name == names.end()) return {reached, false};
    reached /= name->second;
  }
  return {reached, true};
}

std::string FileSearch::why_missing(std::string_view kind, std::string_view written) const {
  if (!outside_root.contains(written)) return fmt::format("cannot find the {} '{}'", kind, printable(written));
  return fmt::format("the {} '{}' lies outside what the model may read; --root FOLDER allows it", kind,
                     printable(written));
}

std::optional<Path> find_named_file(std::string_view written, const Path& folder, Import& import) {
  constexpr std::size_t longest_path = 4096;
  std::string name(trimmed(written));
  if (name.size() > 2 && name.front() == '"' && name.back() == '"') name = name.substr(1, name.size() - 2);
  if (name.empty() || name.size() > longest_path || name.find('\0') != std::string::npos) return std::nullopt;
  std::ranges::replace(name, '\\', '/');

  const Path start = folder.empty() ? "." : folder;
  const std::vector<Path> paths = likely_paths(name);
  for (const bool any_case : {false, true}) {
    for (const Path& path : paths) {
      const auto [reached, whole] =
          any_case ? import.search.follow_in_any_case(start, path) : FileSearch::Followed{path, true};
      Path found = (any_case ? start : folder) / reached;
      if (std::error_code error; !whole || !is_regular_file(found, error)) continue;
      if (!import.search.root.holds(found)) {
        import.search.outside_root.emplace(written);
        continue;
      }
      if (access(found.c_str(), R_OK) != 0) import.scene.missing_sources.push_back(found);
      if (any_case) import.warn("'{}' is there only in another letter case, as {}", printable(written), found.string());
      if (any_case || path.string() != written)
        import.note_repair("found '{}' at {}", printable(written), found.string());
      import.scene.sources.push_back(found);
      return found;
    }
  }
  for (const Path& path : paths) import.scene.missing_sources.push_back(folder / path);
  return std::nullopt;
}

}  // namespace cutrace
