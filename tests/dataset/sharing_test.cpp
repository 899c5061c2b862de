#include <deque>

#include "dataset/dataset_test.h"
#include "host/backend/device.h"

namespace cutrace {
namespace {

struct Sharing : DatasetTest {
  /// With a clash of names and a broken model.
  void render_alone() {
    write_boxes(10);
    folder.write("models/00.OBJ", box_obj());
    folder.write("models/broken.obj", "");
    EXPECT_EQ(stats_of(command({"models"}, "alone"), 1).at("rendered"), 11);
  }
};

TEST_F(Sharing, ThreeShardsAtOnceGiveTheResultOfOneProcess) {
  render_alone();
  std::deque<Process> shards;
  for (const char* shard : {"0/3", "1/3", "2/3"}) {
    const Words own{"--shard", shard, "--stats", std::string(1, shard[0])};
    shards.emplace_back(program() + command({"models"}, "out", own), folder.path());
  }
  for (int i = 0; i < 3; ++i) {
    EXPECT_EQ(shards[i].wait().status, i == 2 ? 1 : 0);
    EXPECT_EQ(read_json(std::to_string(i)).at("models"), 4);
  }
  EXPECT_EQ(tree("out"), tree("alone"));
}

TEST_F(Sharing, SeveralDevicesGiveTheResultOfOne) {
  render_alone();
  EXPECT_EQ(stats_of(command({"models", "--device", "cpu,cpu,cpu"}), 1).at("devices"), 3);
  EXPECT_EQ(tree("out"), tree("alone"));
}

// A view of this size is a batch of its own, so two contexts share each model.
TEST_F(Sharing, BatchesThatOverlapOnOneDeviceGiveEveryView) {
  write_boxes(2);
  const Words film{"--format", "exr", "--size", "192x192", "--spp", "1", "--views", "3"};
  const json stats = stats_of(command({"models", "--device", "emulated"}, "overlapped", film));
  EXPECT_EQ(stats.at("devices"), 1);
  EXPECT_EQ(stats.at("views"), 6);
  expect_success(command({"models"}, "cpu", film));
  for (const std::string view : {"/00/000.exr", "/00/001.exr", "/00/002.exr", "/01/001.exr", "/01/002.exr"}) {
    EXPECT_LT(largest_gap(load_stored_image(file("overlapped" + view)), load_stored_image(file("cpu" + view))), 0.05F);
  }
}

TEST_F(Sharing, TheGpuRendersWhatTheCpuDoes) {
  if (survey_gpus().gpus.empty()) GTEST_SKIP() << "there is no GPU";
  write_boxes(3);
  const Words film{"--format", "exr", "--spp", "1024"};
  const json stats = stats_of(command({"models", "--device", "cuda:all"}, "gpu", film));
  EXPECT_THAT(stats.at("gpu_busy_share").get<double>(), testing::AllOf(testing::Gt(0), testing::Le(1)));
  expect_success(command({"models"}, "cpu", film));
  for (const std::string view : {"/00/000.exr", "/01/001.exr", "/02/000.exr"}) {
    EXPECT_LT(largest_gap(load_stored_image(file("gpu" + view)), load_stored_image(file("cpu" + view))), 0.05F);
  }
}

struct Ranks : Sharing {
  void SetUp() override {
#ifdef CUTRACE_MPI_PROGRAM
    // Open MPI's settings: any user, any number of cores, and no network. It also leaks on purpose.
    launcher = {"env",
                "OMPI_ALLOW_RUN_AS_ROOT=1",
                "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1",
                "OMPI_MCA_rmaps_base_oversubscribe=1",
                "PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe",
                "OMPI_MCA_odls_base_sigkill_timeout=0",
                "OMPI_MCA_pml=ob1",
                "OMPI_MCA_btl=self,vader",
                "OMPI_MCA_oob_tcp_if_include=lo",
                "TMPDIR=" + folder.path().string(),
                "ASAN_OPTIONS=detect_leaks=0",
                CUTRACE_MPIEXEC,
                "-n",
                "3",
                CUTRACE_MPI_PROGRAM};
#else
    GTEST_SKIP() << "cutrace-mpi is not built";
#endif
  }

  [[nodiscard]] json run_ranks(const Words& words, int status = 0) const {
    const Outcome outcome = run_any(launcher + words + Words{"--stats", "stats.json"});
    EXPECT_EQ(outcome.status, status) << outcome.errors;
    return read_json("stats.json");
  }

  Words launcher;
};

TEST_F(Ranks, ThreeShareTheModelsOfADataSet) {
  render_alone();
  const json stats = run_ranks(command({"models"}), 1);
  EXPECT_EQ(stats.at("devices"), 3);
  EXPECT_EQ(stats.at("views"), 22);
  EXPECT_EQ(tree("out"), tree("alone"));
}

TEST_F(Ranks, ThreeShareTheSamplesOfAPictureAndItsCheckpoint) {
  const Words scene{"ball.json", "--device", "cpu", "--threads", "1", "--size", "200x150", "--aov", "depth,normal"};
  expect_success(scene + Words{"--spp", "24", "-o", "alone.exr"});
  expect_success(scene + Words{"--spp", "8", "-o", "shared.exr", "--checkpoint", "saved"});
  const json stats = run_ranks(scene + Words{"--spp", "24", "-o", "shared.exr", "--checkpoint", "saved"});
  EXPECT_EQ(stats.at("device"), "cpu,cpu@1,cpu@2");
  EXPECT_LT(largest_gap(load_stored_image(file("shared.exr")), load_stored_image(file("alone.exr"))), summation_gap);
}

TEST_F(Ranks, ThreeShareTheFramesOfAnAnimation) {
  const Words scene{"rolling.json", "--device", "emulated", "--spp", "2", "--aov", "depth,normal"};
  expect_success(scene + Words{"-o", "alone#.exr"});
  EXPECT_EQ(run_ranks(scene + Words{"-o", "shared#.exr"}).at("frames"), 12);
  for (int frame = 0; frame < 12; ++frame) {
    EXPECT_TRUE(content(fmt::format("shared{}.exr", frame)) == content(fmt::format("alone{}.exr", frame))) << frame;
  }
}

TEST_F(Ranks, AFailureIsToldOnceAndEndsThemAll) {
  const Outcome outcome = run_any(launcher + Words{"absent.json"});
  expect_failure(outcome, 1, "absent.json: cannot read");
  EXPECT_EQ(outcome.errors.find("absent.json"), outcome.errors.rfind("absent.json"));
}

}  // namespace
}  // namespace cutrace
