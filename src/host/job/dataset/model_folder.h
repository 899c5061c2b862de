// A model's folder in a data set. A hidden record in it says whose it is, and what its views were made from.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "host/job/dataset/model_record.h"
#include "host/system/descriptor.h"
#include "host/system/fingerprint.h"

namespace cutrace {

inline constexpr std::string_view report_name = "report.jsonl";

/// The folder as it was when this was made. Whoever changes it must hold its lock.
class ModelFolder {
 public:
  ModelFolder(std::filesystem::path data_set, std::string name);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] std::filesystem::path path() const { return data_set_ / name_; }

  /// What an earlier run left, if it was finished or not.
  [[nodiscard]] const std::optional<ModelRecord>& record() const { return record_; }

  /// Whether it has a transforms.json, which is written last.
  [[nodiscard]] bool is_finished() const { return finished_; }

  /// Whether it is absent or holds nothing worth keeping.
  [[nodiscard]] bool is_free() const;

  /// Whether cutrace wrote into it, but its record is damaged or gone.
  [[nodiscard]] bool has_lost_record() const;

  /// Checks the record's files, or for an old record the `expected` ones. Returns nothing unless all are whole.
  [[nodiscard]] std::optional<ModelFiles> whole_files(ModelFiles expected) const;

  /// The name of a file of the user's that one of `files` would replace, if there is one.
  [[nodiscard]] std::optional<std::string> file_in_the_way(const ModelFiles& files) const;

  /// Waits until no other thread or run works on the folder. The lock is held while the result lives, and ends with its
  /// process. Returns nothing once `go_on` is false.
  [[nodiscard]] std::optional<Descriptor> lock(const std::function<bool()>& go_on) const;

  /// Whether another run has written to it since this was made.
  [[nodiscard]] bool is_outdated() const;

  /// Replaces the record, if it differs.
  void update(const ModelRecord& record) const;

  /// Removes what cutrace wrote here, transforms.json first, and stores the record.
  void begin(const ModelRecord& record) const;

  /// Makes the record ready for changes to its files, which from now on are checked only by their ends. Returns false
  /// if they are not whole. The folder must be finished.
  [[nodiscard]] bool release_files() const;

  /// Waits until the record's files are on the disk, and only then writes transforms.json.
  void finish(ModelRecord record, std::string_view transforms) const;

 private:
  [[nodiscard]] bool has_own_transforms() const;
  [[nodiscard]] std::set<std::string> own_names(const ModelFiles& planned) const;

  std::filesystem::path data_set_;
  std::string name_;
  std::optional<std::string> record_text_;
  std::optional<ModelRecord> record_;
  bool finished_;
  Fingerprint transforms_stamp_;
};

/// Waits until a file, or the names in a folder, are on the disk.
void sync_path(const std::filesystem::path& file);

/// Writes a whole file, and waits until its bytes are on the disk. A link of that name is replaced, and not followed.
void write_synced(const std::filesystem::path& file, std::string_view bytes);

}  // namespace cutrace
