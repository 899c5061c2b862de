#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <mutex>

#include "host/job/dataset/model_record.h"

namespace cutrace {

/// A hash of all in a job that decides what a model's files hold. Several threads may use one.
class SettingsHash {
 public:
  /// The job must outlive this.
  explicit SettingsHash(const DatasetJob& job);

  [[nodiscard]] std::uint64_t value() const { return value_; }

  /// Whether the record's views were made with the job's settings.
  [[nodiscard]] bool matches(const ModelRecord& record) const;

 private:
  const DatasetJob& job_;
  std::uint64_t value_;

  // These serve old records only.
  mutable std::mutex mutex_;
  mutable std::map<std::filesystem::path, std::uint64_t> by_root_;
};

}  // namespace cutrace
