// The files that a model names, found where they really are.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "host/import/model_root.h"

namespace cutrace {

struct Import;

/// Where one model's files may lie, and what has been learnt in looking for them.
struct FileSearch {
  ModelRoot root;
  /// The names in each folder that was listed, by their lower case.
  std::map<std::filesystem::path, std::map<std::string, std::string>> listings;
  std::set<std::string, std::less<>> outside_root;  ///< Paths, as written, that led only to a file outside the root.

  struct Followed {
    std::filesystem::path reached;  ///< The steps that exist, as they are spelled on the disk.
    bool whole;                     ///< Whether those are all of the steps.
  };

  /// Follows `relative` from `folder`, taking for each step that is missing the name that differs only by case.
  Followed follow_in_any_case(const std::filesystem::path& folder, const std::filesystem::path& relative);

  /// Says why find_named_file found nothing. `kind` is a noun, such as "texture".
  [[nodiscard]] std::string why_missing(std::string_view kind, std::string_view written) const;
};

/// Looks for a regular file within the import's root, starting from `folder`, and notes any repair to its path.
/// It adds to the scene's `sources` or `missing_sources`.
std::optional<std::filesystem::path> find_named_file(std::string_view written, const std::filesystem::path& folder,
                                                     Import& import);

}  // namespace cutrace
