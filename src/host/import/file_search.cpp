#include "host/import/file_search.h"

#include <algorithm>
#include <vector>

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

/// Follows `relative` from `place`, taking for each step that is missing the first name that differs only by case.
Path follow_in_any_case(Path place, const Path& relative, const Path& root) {
  for (const Path& step : relative) {
    std::error_code error;
    Path next = place / step;
    if (!exists(next, error)) {
      if (!lies_within(place, root)) return {};
      next.clear();
      const std::string wanted = lower_case(step.string());
      for (std::filesystem::directory_iterator entry(place, error), end; !error && entry != end;
           entry.increment(error)) {
        const Path& found = entry->path();
        if (lower_case(found.filename().string()) == wanted && (next.empty() || found < next)) next = found;
      }
      if (next.empty()) return {};
    }
    place = next;
  }
  return place;
}

}  // namespace

bool lies_within(const Path& file, const Path& root) {
  if (root.empty()) return true;
  std::error_code file_error;
  std::error_code root_error;
  const Path real_file = canonical(file, file_error);
  const Path real_root = canonical(root, root_error);
  return !file_error && !root_error &&
         std::mismatch(real_root.begin(), real_root.end(), real_file.begin(), real_file.end()).first == real_root.end();
}

std::optional<Path> find_named_file(std::string_view written, const Path& folder, Import& import) {
  constexpr std::size_t longest_path = 4096;
  std::string name(trimmed(written));
  if (name.size() > 2 && name.front() == '"' && name.back() == '"') name = name.substr(1, name.size() - 2);
  if (name.empty() || name.size() > longest_path || name.find('\0') != std::string::npos) return std::nullopt;
  std::ranges::replace(name, '\\', '/');

  const Path& root = import.options.root;
  const Path start = folder.empty() ? "." : folder;
  const std::vector<Path> paths = likely_paths(name);
  for (const bool any_case : {false, true}) {
    for (const Path& path : paths) {
      Path found = any_case ? follow_in_any_case(start, path, root) : folder / path;
      std::error_code error;
      if (!is_regular_file(found, error) || !lies_within(found, root)) continue;
      if (any_case) import.warn("'{}' is there only in another letter case, as {}", printable(written), found.string());
      if (any_case || path.string() != written)
        import.note_repair("found '{}' at {}", printable(written), found.string());
      import.scene.sources.push_back(found);
      return found;
    }
  }
  return std::nullopt;
}

}  // namespace cutrace
