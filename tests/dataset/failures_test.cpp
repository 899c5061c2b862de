#include <fstream>

#include "cutrace/error.h"
#include "dataset/dataset_test.h"
#include "host/job/dataset/pipeline.h"
#include "host/job/dataset/work_list.h"
#include "support/forwarding_device.h"

namespace cutrace {
namespace {

/// While it lives, whoever opens the file waits: a real hang inside a reader.
class Snare {
 public:
  explicit Snare(const std::filesystem::path& file) : file_(open(file.c_str(), O_RDWR | O_CLOEXEC)) {
    std::signal(SIGIO, SIG_IGN);
    EXPECT_EQ(fcntl(file_.get(), F_SETLEASE, F_WRLCK), 0);
  }

  [[nodiscard]] bool sprung() const { return fcntl(file_.get(), F_GETLEASE) != F_WRLCK; }

 private:
  Descriptor file_;
};

/// The state and the parent of a process.
std::pair<char, pid_t> process_status(const std::string& id) {
  std::string line;
  std::getline(std::ifstream("/proc/" + id + "/stat"), line);
  std::pair<char, pid_t> status{'X', 0};
  std::istringstream(line.substr(line.rfind(')') + 1)) >> status.first >> status.second;
  return status;
}

pid_t child_of(const Process& process) {
  for (const std::string& name : listing("/proc")) {
    if (std::isdigit(name[0]) != 0 && process_status(name).second == process.id()) return std::stoi(name);
  }
  throw std::runtime_error("there is no loader");
}

/// Gives out at a model of one triangle: for that model, or for good.
class FragileDevice : public ForwardingDevice {
 public:
  explicit FragileDevice(bool for_good) : ForwardingDevice(open_cpu()), for_good_(for_good) {}

  std::uint64_t trace(const TraceJob& job, std::span<const std::uint32_t> tiles) override {
    broken_ = (broken_ && for_good_) || job.scene.triangles.size == 1;
    if (broken_) throw Error("the device gave out");
    return ForwardingDevice::trace(job, tiles);
  }

 private:
  bool for_good_;
  bool broken_ = false;
};

struct Failures : DatasetTest {
  Failures() { write_boxes(3); }

  void expect_only_failure(const std::string& model, const std::string& cause) const {
    EXPECT_THAT(report().at(model).at("message").get<std::string>(), HasSubstr(cause));
    for (const auto& [other, line] : report()) EXPECT_EQ(line.at("status"), other == model ? "failed" : "ok") << other;
    EXPECT_EQ(report().size(), 3U);
  }

  ModelCounts run_on_fragile_device(bool for_good) {
    const DatasetJob job{.folder = file("out"), .film = {8, 8, 1}, .views = {.count = 2}};
    Devices devices;
    devices.all.push_back(std::make_unique<FragileDevice>(for_good));
    WorkList work_list(job.folder, list_models({{file("models")}}), [](const ModelOutcome&, const ModelCounts&) {});
    render_models(job, devices, work_list.queue());
    work_list.close();
    return work_list.counts();
  }

  const std::string triangle = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";
};

TEST_F(Failures, ARefusedModelFailsAloneAndIsTriedAgain) {
  folder.write("models/01.obj", "v 0 0 0\nf 1 2 3\n");
  expect_failure(run(command({"models", "-q"})), 1, "1 of 3 models failed");
  expect_only_failure("models/01.obj", "models/01.obj");
  EXPECT_THAT(listing(file("out")), ElementsAre(".cutrace-options.json", ".cutrace.lock", "00", "02", "report.jsonl"));
  folder.write("models/01.obj", triangle);
  EXPECT_EQ(stats_of(command({"models"})).at("rendered"), 1);
  EXPECT_EQ(report().at("models/01.obj").at("status"), "ok");
  expect_failure(run(command({"absent/a.glb"})), 1, "absent/a.glb: cannot read");
}

TEST_F(Failures, AModelThatBreaksLaterNamesItsFolder) {
  expect_success(command({"models"}));
  folder.write("models/01.obj", "f 1 2 3\n");
  EXPECT_EQ(run(command({"models"})).status, 1);
  EXPECT_EQ(report().at("models/01.obj").at("name"), "01");
}

TEST_F(Failures, AFormatThatIsNotReadFailsAloneAndTakesNoName) {
  remove(file("models/02.obj"));
  folder.write("models/00.BLEND", "BLENDER");
  folder.write("models/readme.txt", "no model");
  EXPECT_EQ(run(command({"models"})).status, 1);
  expect_only_failure("models/00.BLEND", "does not read this format");
  EXPECT_EQ(report().at("models/00.obj").at("name"), "00");
  rename(file("models"), file("moved"));
  EXPECT_EQ(run(command({"moved"})).status, 1);
  expect_only_failure("moved/00.BLEND", "does not read this format");
}

TEST_F(Failures, AFolderThatCannotBeReadFailsAlone) {
  remove(file("models/02.obj"));
  create_directory(file("models/locked"));
  permissions(file("models/locked"), std::filesystem::perms::none);
  const Words unprivileged =
      geteuid() == 0 ? Words{"setpriv", "--bounding-set=-dac_override,-dac_read_search", "--inh-caps=-all"} : Words{};
  EXPECT_EQ(run_any(unprivileged + program() + command({"models"})).status, 1);
  permissions(file("models/locked"), std::filesystem::perms::owner_all);
  expect_only_failure("models/locked", "cannot read: Permission denied");
}

TEST_F(Failures, StatisticsReplaceNoFileOfAModel) {
  folder.write("models/a.mtl", "newmtl a\n");
  expect_failure(run(command({"models", "--stats", "models/a.mtl"})), 1, "a.mtl: it holds no earlier statistics");
  EXPECT_EQ(content("models/a.mtl"), "newmtl a\n");
}

TEST_F(Failures, EmptyViewsAreReported) {
  folder.write("cameras.json", R"({"camera_angle_x": 0.7, "frames": [
      {"transform_matrix": [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 3]]},
      {"transform_matrix": [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, -3]]}]})");
  const std::string warning = "models/00.obj: nothing of it is seen in 1 of its 2 views";
  const Words words{"dataset", "models/00.obj", "-o",  "out",       "--device",
                    "cpu",     "--size",        "8x8", "--cameras", "cameras.json"};
  EXPECT_THAT(expect_success(words).errors, HasSubstr(warning));
  EXPECT_THAT(report().at("models/00.obj").at("warnings"), ElementsAre(warning));
}

TEST_F(Failures, AModelThatCrashesItsLoaderFailsAlone) {
  std::optional<Snare> snare(file("models/00.obj"));
  Process process(program() + command({"models", "--threads", "1"}), folder.path());
  ASSERT_TRUE(eventually([&] { return snare->sprung(); }));
  kill(child_of(process), SIGABRT);
  snare.reset();
  EXPECT_EQ(process.wait().status, 1);
  expect_only_failure("models/00.obj", "crashed with SIGABRT");
}

TEST_F(Failures, AModelIsNotBlamedForALoaderThatOthersHaveUsed) {
  std::optional<Snare> snare(file("models/01.obj"));
  Process process(program() + command({"models", "--threads", "1"}), folder.path());
  ASSERT_TRUE(eventually([&] { return snare->sprung(); }));
  kill(child_of(process), SIGABRT);
  snare.reset();
  EXPECT_EQ(process.wait().status, 0);
}

TEST_F(Failures, AModelThatHangsOrSwellsItsLoaderFailsAlone) {
  expect_success(command({"models/00.obj", "models/02.obj"}));
  const Snare snare(file("models/01.obj"));
  EXPECT_EQ(run(command({"models", "--load-timeout", "0.05"})).status, 1);
  expect_only_failure("models/01.obj", "loading took more than 0.05 s");
  EXPECT_EQ(run(command({"models", "--load-memory", "0.001"})).status, 1);
  expect_only_failure("models/01.obj", "loading took more than 0.001 GB");
}

TEST_F(Failures, AHungLoaderEndsWithItsRun) {
  const Snare snare(file("models/00.obj"));
  Process process(program() + command({"models", "--threads", "1"}), folder.path());
  ASSERT_TRUE(eventually([&] { return snare.sprung(); }));
  const std::string loader = std::to_string(child_of(process));
  process.stop(SIGKILL);
  const auto start = std::chrono::steady_clock::now();
  EXPECT_TRUE(eventually([&] { return std::string("XZ").find(process_status(loader).first) != std::string::npos; }));
  EXPECT_LT(std::chrono::steady_clock::now() - start, std::chrono::seconds(40));  // A snare lets go after 45.
}

TEST_F(Failures, AModelReadsNothingOutsideTheFolderAboveItsOwn) {
  const std::string material = "newmtl m\nKd 1 0 0\n";
  const std::string secret = folder.write("secret.mtl", material);
  const std::string picture = folder.write("secret.tga", tga_bytes(1, {{255, 0, 0, 255}}));
  const std::string buffer = folder.write("secret.bin", std::string(36, '\0'));
  folder.write("in/shared.mtl", material);
  folder.write("in/m/textured.mtl", "newmtl m\nmap_Kd ../../secret.tga\n");
  create_symlink(secret, file("in/m/link.mtl"));
  create_symlink(file("models/00.obj"), file("in/m/model-link.obj"));
  const std::map<std::string, std::string> libraries{{"above", "../shared.mtl"},
                                                     {"climbs", "../../secret.mtl"},
                                                     {"absolute", secret},
                                                     {"link", "link.mtl"},
                                                     {"textured", "textured.mtl"}};
  for (const auto& [name, library] : libraries) {
    folder.write("in/m/" + name + ".obj", "mtllib " + library + "\nusemtl m\n" + box_obj());
  }
  folder.write("in/m/buffer.gltf",
               R"({"asset": {"version": "2.0"}, "buffers": [{"uri": "../../secret.bin", "byteLength": 36}]})");
  {
    const std::array snares{Snare(secret), Snare(picture), Snare(buffer), Snare(file("models/00.obj"))};
    EXPECT_EQ(stats_of(command({"in", "--load-timeout", "10"}), 1).at("failed"), 2);
    for (const Snare& snare : snares) EXPECT_FALSE(snare.sprung());
  }
  for (const auto& [name, library] : libraries) {
    EXPECT_EQ(report().at("in/m/" + name + ".obj").at("warnings").empty(), name == "above") << name;
  }
  EXPECT_THAT(report().at("in/m/model-link.obj").at("message").get<std::string>(), HasSubstr("lies outside"));
  EXPECT_THAT(expect_success(command({"in/m/model-link.obj", "in/m/climbs.obj", "--root", "."}, "wide")).errors,
              testing::Not(HasSubstr("warning")));
}

TEST_F(Failures, AFileThatCannotBeWrittenEndsTheRun) {
  const Words limited{"prlimit", "--fsize=1000000"};
  const Words large{"--environment", "1",   "--size",     "512x512", "--spp", "1",
                    "--format",      "exr", "--distance", "0.4",     "--aov", "depth,normal,albedo"};
  expect_failure(run_any(limited + program() + command({"models"}, "out", large)), 1, ".exr: cannot write");
  EXPECT_EQ(stats_of(command({"models"})).at("rendered"), 3);
}

TEST_F(Failures, AModelThatADeviceRefusesFailsAlone) {
  const std::string model = folder.write("models/01.obj", triangle);
  for (int round = 0; round < 3; ++round) EXPECT_EQ(run_on_fragile_device(false).failed, 1);
  expect_only_failure(model, "the device gave out");
  EXPECT_FALSE(report().at(model).contains("device_failures"));
}

TEST_F(Failures, AModelThatBringsADeviceDownIsTriedTwice) {
  const std::string model = folder.write("models/00.obj", triangle);
  for (int round = 1; round <= 3; ++round) {
    const ModelCounts counts = run_on_fragile_device(true);
    EXPECT_EQ(counts.failed, 1);
    EXPECT_EQ(report().at(model).at("device_failures"), std::min(round, 2));
  }
  expect_only_failure(model, "the device gave out");
}

}  // namespace
}  // namespace cutrace
