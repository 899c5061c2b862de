#pragma once

#include <memory>
#include <string>
#include <vector>

#include "host/backend/device.h"

namespace cutrace {

/// Open devices, which all read the same BVH layout.
struct Devices {
  std::vector<std::shared_ptr<Device>> all;
  std::vector<std::string> warnings;  ///< Why "auto" passed over a GPU.

  /// Throws UsageError if the devices cannot share a render.
  [[nodiscard]] BvhLayout bvh_layout() const;
  [[nodiscard]] std::string ids() const;
  [[nodiscard]] std::string names() const;
  [[nodiscard]] double busy_seconds() const;
};

/// The GPUs that a word such as "auto", "cuda" or "cuda:all" means. Only "auto" may mean none, and only it warns.
std::vector<int> choose_gpus(const std::string& word, const GpuSurvey& survey, std::vector<std::string>& warnings);

/// Opens "auto", or a list, joined by commas, of "cpu", "cuda", "cuda:N", "cuda:all" and "emulated".
Devices open_devices(const std::string& choice);

}  // namespace cutrace
