#include "host/render/devices.h"

#include <gmock/gmock.h>

#include "host/system/usage_error.h"

namespace cutrace {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::ThrowsMessage;

struct DeviceChoice : testing::Test {
  std::vector<int> choose(const std::string& word, const GpuSurvey& survey) {
    return choose_gpus(word, survey, warnings);
  }

  std::vector<std::string> warnings;
  GpuSurvey mixed{.gpus{{.index = 0, .name = "K80", .problem = "too old"}, {.index = 1}, {.index = 2}}};
};

TEST_F(DeviceChoice, AutoIsSilentOnAMachineWithNoCard) {
  EXPECT_THAT(choose("auto", {.problem = "no driver"}), IsEmpty());
  EXPECT_THAT(warnings, IsEmpty());
}

TEST_F(DeviceChoice, AutoWarnsOfACardThatItCannotUse) {
  EXPECT_THAT(choose("auto", {.problem = "driver 535 is too old", .gpu_unusable = true}), IsEmpty());
  EXPECT_THAT(choose("auto", {.gpus{mixed.gpus[0]}}), IsEmpty());
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("driver 535"), HasSubstr("cuda:0 (K80) cannot be used: too old")));
}

TEST_F(DeviceChoice, CudaNeverFallsBack) {
  EXPECT_THAT([&] { choose("cuda", {.problem = "no driver"}); }, ThrowsMessage<Error>(HasSubstr("no driver")));
  EXPECT_THAT([&] { choose("cuda:0", mixed); }, ThrowsMessage<Error>(HasSubstr("too old")));
  EXPECT_THAT([&] { choose("cuda:3", mixed); }, ThrowsMessage<Error>(HasSubstr("the last GPU is cuda:2")));
}

TEST_F(DeviceChoice, TakesTheUsableCards) {
  EXPECT_THAT(choose("cuda", mixed), ElementsAre(1));
  EXPECT_THAT(choose("cuda:2", mixed), ElementsAre(2));
  EXPECT_THAT(warnings, IsEmpty());
  EXPECT_THAT(choose("cuda:all", mixed), ElementsAre(1, 2));
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("K80")));
}

TEST_F(DeviceChoice, RefusesOtherWords) {
  for (const char* word : {"", "gpu", "cuda:", "cuda:-1", "cuda:1x", "cpu,", "cpu,auto", "cpu,emulated"}) {
    EXPECT_THROW(open_devices(word), UsageError) << word;
  }
}

}  // namespace
}  // namespace cutrace
