#pragma once

#include <filesystem>
#include <set>
#include <string>

namespace cutrace {

/// The names in a folder, hidden ones too, in order.
inline std::set<std::string> listing(const std::filesystem::path& folder) {
  std::set<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) names.insert(entry.path().filename());
  return names;
}

}  // namespace cutrace
