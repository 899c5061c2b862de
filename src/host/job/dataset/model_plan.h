// Cameras, times and skies that another program chooses for each model.
#pragma once

#include <istream>
#include <map>
#include <mutex>

#include "host/job/dataset/dataset_job.h"

namespace cutrace {

/// Asks for the plans of a job's models, one at a time. A question is a line of JSON with the model's `name` and the
/// film's `w` and `h`. The answer is a line that holds a transforms.json. Several threads may ask at once.
class PlanAsker {
 public:
  PlanAsker(std::function<void(std::string_view)> ask, std::istream& answers)
      : ask_(std::move(ask)), answers_(answers) {}

  /// Throws Error if there is no answer, or a wrong one.
  ModelPlan plan_for(const DatasetJob& job, const std::string& name);

 private:
  std::uint64_t content_of(const std::filesystem::path& sky);

  std::function<void(std::string_view)> ask_;
  std::istream& answers_;
  std::map<std::filesystem::path, std::uint64_t> contents_;
  std::mutex mutex_;
};

}  // namespace cutrace
