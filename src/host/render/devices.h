#pragma once

#include <memory>
#include <string>
#include <vector>

#include "host/backend/device.h"

namespace cutrace {

/// Open devices, which all read the same tree format.
struct Devices {
  std::vector<std::unique_ptr<Device>> owned;
  std::vector<std::string> warnings;  ///< Why "auto" passed over a GPU.

  [[nodiscard]] std::vector<Device*> all() const;
  [[nodiscard]] std::string ids() const;
  [[nodiscard]] std::string names() const;
  [[nodiscard]] double busy_seconds() const;
};

/// The GPUs that a word such as "auto", "cuda" or "cuda:all" means. Only "auto" may mean none, and only it warns.
std::vector<int> choose_gpus(const std::string& word, const GpuSurvey& survey, std::vector<std::string>& warnings);

/// Opens "auto", or a list, joined by commas, of "cpu", "cuda", "cuda:N", "cuda:all" and "emulated".
Devices open_devices(const std::string& choice);

}  // namespace cutrace
