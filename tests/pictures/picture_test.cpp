#include "pictures/picture_test.h"

#include <algorithm>
#include <array>

namespace cutrace::pictures {

void PictureTest::SetUp() {
  if (GetParam() == Machine::host) {
    devices_.push_back(open_cpu());
    devices_.push_back(open_emulated_gpu());
    return;
  }
  const GpuSurvey survey = survey_gpus();
  for (const GpuSurvey::Gpu& gpu : survey.gpus) {
    if (gpu.problem.empty()) devices_.push_back(open_gpu(gpu.index));
  }
  if (devices_.empty()) GTEST_SKIP() << "No usable GPU. " << survey.problem;
}

void PictureTest::on_each_device(const std::function<void(Device&)>& test) const {
  for (const std::unique_ptr<Device>& device : devices_) {
    SCOPED_TRACE(device->traits().name);
    test(*device);
  }
}

void PictureTest::expect_picture(const Scene& scene, const Estimate& expected, const Check& check) const {
  on_each_device([&](Device& device) {
    const auto look = [&](Accel accel, Strategy strategy, double resolution) {
      Rig rig(device, scene, check.time, accel);
      rig.settings.strategy = strategy;
      rig.settings.transparent = check.transparent;
      if (check.guided) rig.guide();
      if (check.light_paths > 0) rig.add_light_paths(check.light_paths);
      EXPECT_TRUE(agree(rig.estimate(resolution_on(device, resolution), check.weights), expected))
          << "index: " << std::array{"wide", "octant", "none"}.at(static_cast<int>(accel))
          << ", strategy: " << std::array{"both", "lights", "materials"}.at(static_cast<int>(strategy));
    };
    for (const Strategy strategy : check.strategies) look(Accel::wide, strategy, check.resolution);
    if (!check.all_indexes) return;
    for (const Accel accel : {Accel::octant, Accel::none}) look(accel, Strategy::both, 4 * check.resolution);
  });
}

void PictureTest::expect_reference(const Scene& scene, const Check& check) const {
  const Estimate expected = by_reference(scene, {check.time, check.transparent}, check.resolution, check.weights);
  const auto is_lit = [](const glm::dvec4& pixel) { return dvec3(pixel) != dvec3(0); };
  ASSERT_GT(std::ranges::count_if(expected.mean().pixels, is_lit), 10) << "Black pictures prove nothing";
  expect_picture(scene, expected, check);
}

void PictureTest::expect_formula(const Scene& scene, const Formula& formula, const Check& check) const {
  const Estimate expected = by_quadrature(scene.film, formula, check.resolution);
  expect_picture(scene, expected, check);
  if (GetParam() != Machine::host) return;
  EXPECT_TRUE(agree(by_reference(scene, {check.time}, std::max(check.resolution, 0.02)), expected)) << "the reference";
}

void PictureTest::expect_everywhere(const Scene& scene, const dvec3& radiance, const Check& check) const {
  expect_formula(scene, [&](const dvec2&, const dvec2&) { return radiance; }, check);
}

std::string machine_name(const testing::TestParamInfo<Machine>& info) {
  return info.param == Machine::host ? "Host" : "Gpu";
}

}  // namespace cutrace::pictures
