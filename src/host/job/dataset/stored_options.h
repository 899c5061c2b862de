// The options that a data set was begun with. They outlast a release's defaults, so that no data set is mixed.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>

#include "host/job/dataset/dataset_job.h"

namespace cutrace {

/// Values by the long names of their options, as they are written on a command line. A flag is "true" or "false".
using OptionValues = std::map<std::string, std::string>;

struct StoredOptions {
  OptionValues defaults;        ///< Those of the release that began the data set.
  OptionValues options;         ///< The defaults, with the values that were given in their place.
  std::uint64_t settings = 0;   ///< SettingsHash::value() of the run that stored them; 0 if unknown.
  int format = dataset_format;  ///< The oldest that any of its models may have.
  bool begun = false;           ///< Whether the data set has a finished model. Until then, any run begins it anew.
};

/// The data set's options, or today's defaults for one that is not begun.
StoredOptions read_stored_options(const std::filesystem::path& data_set, const OptionValues& todays_defaults);

/// Changes nothing if the file is the same already.
void write_stored_options(const std::filesystem::path& data_set, const StoredOptions& stored);

/// Notes that no model has an older format than today's any longer.
void store_current_format(const std::filesystem::path& data_set);

}  // namespace cutrace
