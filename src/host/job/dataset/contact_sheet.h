// One picture of many of a data set's models, to look at before training on it.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "cutrace/picture.h"

namespace cutrace {

struct SheetOptions {
  int models = 60;
  int views = 4;            ///< Of each model, taken evenly from its frames.
  int side = 128;           ///< Of a view, in pixels.
  std::optional<int> page;  ///< From 1. With none, the models are taken evenly from the whole data set.
};

struct ContactSheet {
  Picture picture;
  std::size_t shown = 0;
  std::size_t finished = 0;           ///< The models of the data set.
  std::vector<std::string> warnings;  ///< One for each model with a file that cannot be read, whose place is red.
};

/// Throws Error if there is no finished model, or no such page.
ContactSheet make_contact_sheet(const std::filesystem::path& data_set, const SheetOptions& options);

}  // namespace cutrace
