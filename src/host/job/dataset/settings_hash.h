#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <mutex>

#include "host/job/dataset/model_record.h"

namespace cutrace {

void add_given_views(Fingerprint& hash, const std::vector<Viewpoint>& given);

/// A hash of all in a job that decides what a model's files hold. Several threads may use one.
class SettingsHash {
 public:
  /// The job must outlive this.
  explicit SettingsHash(const DatasetJob& job);

  /// `plan` is the hash of a model's own plan, if it has one.
  [[nodiscard]] std::uint64_t value(std::uint64_t plan = 0) const {
    return plan == 0 ? value_ : Fingerprint().add(value_, plan).value();
  }

  /// Whether the record's views were made with the job's settings.
  [[nodiscard]] bool matches(const ModelRecord& record, std::uint64_t plan = 0) const;

 private:
  const DatasetJob& job_;
  std::uint64_t value_;

  // These serve old records only.
  mutable std::mutex mutex_;
  mutable std::map<std::filesystem::path, std::uint64_t> by_root_;
};

}  // namespace cutrace
