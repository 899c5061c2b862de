#include "host/render/devices.h"

#include <charconv>
#include <optional>
#include <sstream>

#include "host/system/fail.h"
#include "host/system/scoped_timer.h"
#include "host/system/together.h"
#include "host/system/usage_error.h"

namespace cutrace {
namespace {

std::string describe_problem(const GpuSurvey::Gpu& gpu) {
  return fmt::format("cuda:{} ({}) cannot be used: {}", gpu.index, gpu.name, gpu.problem);
}

/// The N of "cuda:N".
std::optional<int> gpu_number(const std::string& word) {
  constexpr std::string_view prefix = "cuda:";
  if (!word.starts_with(prefix)) return std::nullopt;
  int number = 0;
  const char* end = word.data() + word.size();
  const auto [stop, error] = std::from_chars(word.data() + prefix.size(), end, number);
  return error == std::errc() && stop == end && number >= 0 ? std::optional(number) : std::nullopt;
}

void open_best_device(Devices& devices) {
  for (const int index : choose_gpus("auto", survey_gpus(), devices.warnings)) {
    try {
      devices.all.push_back(open_gpu(index));
      return;
    } catch (const Error& error) {
      devices.warnings.push_back(fmt::format("cuda:{} cannot be used: {}", index, error.what()));
    }
  }
  devices.all.push_back(open_cpu());
}

void open_named_device(const std::string& word, Devices& devices) {
  if (word == "cpu") {
    devices.all.push_back(open_cpu());
  } else if (word == "emulated") {
    devices.all.push_back(open_emulated_gpu());
  } else if (word == "cuda" || word == "cuda:all" || gpu_number(word)) {
    const std::vector<int> gpus = choose_gpus(word, survey_gpus(), devices.warnings);
    const std::size_t first = devices.all.size();
    devices.all.resize(first + gpus.size());
    run_together(gpus.size(), [&](std::size_t i) { devices.all[first + i] = open_gpu(gpus[i]); });
  } else {
    fail_usage("there is no device '{}': use auto, cpu, cuda, cuda:N or cuda:all", word);
  }
}

std::string join_traits(const Devices& devices, std::string Device::Traits::* trait, std::string_view separator) {
  std::string text;
  for (const auto& device : devices.all) text.append(text.empty() ? "" : separator).append(device->traits().*trait);
  return text;
}

}  // namespace

BvhLayout Devices::bvh_layout() const {
  const Device::Traits& first = all.front()->traits();
  for (const auto& device : all) {
    if (device->traits().bvh_layout != first.bvh_layout)
      fail_usage("devices {} and {}: a CPU and a GPU cannot share a render", first.id, device->traits().id);
  }
  return first.bvh_layout;
}

std::string Devices::ids() const { return join_traits(*this, &Device::Traits::id, ","); }

std::string Devices::names() const { return join_traits(*this, &Device::Traits::name, "; "); }

double Devices::busy_seconds() const {
  double seconds = 0;
  for (const auto& device : all) seconds += device->busy_seconds();
  return seconds;
}

std::vector<int> choose_gpus(const std::string& word, const GpuSurvey& survey, std::vector<std::string>& warnings) {
  const bool automatic = word == "auto";
  if (survey.gpus.empty()) {
    if (!automatic) fail("device {}: {}", word, survey.problem);
    if (survey.gpu_unusable) warnings.push_back("the GPU cannot be used: " + survey.problem);
    return {};
  }
  const std::optional<int> number = gpu_number(word);
  std::vector<int> usable;
  std::vector<std::string> problems;
  for (const GpuSurvey::Gpu& gpu : survey.gpus) {
    if (number && gpu.index != *number) continue;
    if (gpu.problem.empty()) {
      usable.push_back(gpu.index);
    } else {
      problems.push_back(describe_problem(gpu));
    }
  }
  if (usable.empty() && !automatic) {
    if (problems.empty()) fail("device {}: the last GPU is cuda:{}", word, survey.gpus.back().index);
    fail("{}", problems.front());
  }
  if (word == "cuda") return {usable.front()};
  if (usable.empty() || !automatic) warnings.insert(warnings.end(), problems.begin(), problems.end());
  return usable;
}

Devices open_devices(const std::string& choice) {
  const ScopedTimer timer("open devices");
  Devices devices;
  if (choice == "auto") {
    open_best_device(devices);
    return devices;
  }
  std::istringstream words(choice + ",");
  for (std::string word; std::getline(words, word, ',');) open_named_device(word, devices);
  static_cast<void>(devices.bvh_layout());
  return devices;
}

}  // namespace cutrace
