// Brings the finished models of a data set from format 1 to format 2, so that new ones are not mixed with them. No view
// is rendered or changed. The AOVs get their new channel names, mesh.ply is welded, and transforms.json gains its new
// keys. That file is last, so a migration that is cut short goes on in the next run.
#pragma once

#include <functional>
#include <mutex>

#include "host/job/dataset/settings_hash.h"

namespace cutrace {

class Migration {
 public:
  Migration(const DatasetJob& job, const SettingsHash& settings)
      : job_(job), settings_(settings), done_(job.stored_format == dataset_format) {}

  /// Does it, unless it is done. Any thread may call this, but none that holds a folder's lock. Returns false once
  /// `go_on` does. Throws Error if a file cannot be written.
  bool complete(const std::function<bool()>& go_on);

 private:
  const DatasetJob& job_;
  const SettingsHash& settings_;
  std::mutex mutex_;
  bool done_;
};

}  // namespace cutrace
