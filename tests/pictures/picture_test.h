// The fixture of all picture tests. Each runs twice: as `Host` on the CPU and the emulated GPU, and as `Gpu`.
#pragma once

#include <gtest/gtest.h>

#include <memory>
#include <vector>

#include "pictures/props.h"
#include "pictures/rig.h"
#include "pictures/truth.h"

namespace cutrace::pictures {

enum class Machine : std::uint8_t { host, gpu };

struct Check {
  double resolution = 0.01;  ///< A picture that is too bright by this share fails.
  double time = 0;
  bool transparent = false;
  std::vector<Strategy> strategies{Strategy::both};
  bool all_indexes = true;  ///< They find the same hits, so the slow ones get a quicker look.
  Weights weights;
  bool guided = false;
  double light_paths = 0;  ///< For each of the camera's paths.
};

inline const std::vector all_strategies{Strategy::both, Strategy::lights, Strategy::materials};

/// The emulated GPU is several times slower than the others, and gets a quarter of the samples.
inline double resolution_on(const Device& device, double resolution) {
  return device.traits().id == "emulated" ? 2 * resolution : resolution;
}

class PictureTest : public testing::TestWithParam<Machine> {
 protected:
  void SetUp() override;

  /// Names the device in each failure.
  void on_each_device(const std::function<void(Device&)>& test) const;

  void expect_picture(const Scene& scene, const Estimate& expected, const Check& check = {}) const;
  void expect_reference(const Scene& scene, const Check& check = {}) const;

  /// Holds the reference to the formula too.
  void expect_formula(const Scene& scene, const Formula& formula, const Check& check = {}) const;
  void expect_everywhere(const Scene& scene, const dvec3& radiance, const Check& check = {}) const;

 private:
  std::vector<std::unique_ptr<Device>> devices_;
};

std::string machine_name(const testing::TestParamInfo<Machine>& info);

}  // namespace cutrace::pictures

#define PICTURE_SUITE(Name)                                                    \
  class Name /* NOLINT(bugprone-macro-parentheses) */ : public PictureTest {}; \
  INSTANTIATE_TEST_SUITE_P(, Name, testing::Values(Machine::host, Machine::gpu), machine_name)
