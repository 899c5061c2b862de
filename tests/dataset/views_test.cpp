#include <numbers>
#include <numeric>

#include "dataset/frames.h"
#include "host/import/model.h"
#include "host/scene/pose.h"

namespace cutrace {
namespace {

struct Views : DatasetTest {
  struct Surface {
    glm::dvec3 point;
    glm::dvec3 normal;
  };

  /// Each pixel with a depth, put back into the data set's frame by the formula of the manual.
  [[nodiscard]] std::vector<Surface> back_project(const std::string& model) const {
    const json top = read_json(model + "/transforms.json");
    std::vector<Surface> surfaces;
    for (const json& frame : top.at("frames")) {
      const json& lens = top.contains("fl_x") ? top : frame;
      const glm::dvec4 k(lens.at("fl_x"), lens.at("fl_y"), lens.at("cx"), lens.at("cy"));
      const glm::dmat4 matrix = matrix_of(frame);
      const auto channel = [&](const char* ending, const char* name) {
        return exr_channel((file(model) / frame.at("file_path").get<std::string>()).replace_extension(ending), name);
      };
      const Raster<float> depth = channel(".depth.exr", "Y");
      const std::array normal{channel(".normal.exr", "R"), channel(".normal.exr", "G"), channel(".normal.exr", "B")};
      for (int i = 0; i < std::ssize(depth.pixels); ++i) {
        const double z = depth.pixels[i];
        const glm::dvec2 pixel = glm::dvec2(glm::ivec2(i % depth.width, i / depth.width)) + 0.5;
        if (z == 0) continue;
        const double spread = lens.contains("ortho_height") ? 1 : z;
        surfaces.push_back({matrix * glm::dvec4((pixel.x - k.z) / k.x * spread, (k.w - pixel.y) / k.y * spread, -z, 1),
                            {normal[0].pixels[i], normal[1].pixels[i], normal[2].pixels[i]}});
      }
    }
    return surfaces;
  }

  static void expect_on_box(const std::vector<Surface>& surfaces, const glm::dvec3& half_sides) {
    std::size_t true_normals = 0;
    for (const Surface& surface : surfaces) {
      const glm::dvec3 outside = glm::abs(surface.point) - half_sides;
      ASSERT_NEAR(std::max({outside.x, outside.y, outside.z}), 0, 1e-4);
      const glm::dvec3 outward = glm::step(-1e-4, outside) * glm::sign(surface.point);
      true_normals += glm::distance(surface.normal, outward) < 1e-3 ? 1 : 0;
    }
    EXPECT_GT(surfaces.size(), 500U);
    EXPECT_GT(true_normals, surfaces.size() / 2);  // The others are averaged across an edge.
  }
};

TEST_F(Views, DepthBackProjectsOntoTheModel) {
  folder.write("box.obj", box_obj({1000, -30, 7}, {1100, 170, 407}));
  const Words options{"--size", "61x45", "--views", "7", "--aov", "depth,normal"};
  expect_success(
      command({"box.obj"}, "out", options + Words{"--fov", "20:60", "--distance", "1.2:3", "--random-turn"}));
  expect_on_box(back_project("out/box"), {0.125, 0.5, 0.25});
  const json top = read_json("out/box/transforms.json");
  EXPECT_DOUBLE_EQ(top.at("scale"), 1 / 400.0);
  EXPECT_LT(glm::distance(vector_of(top.at("offset")), glm::dvec3(-1050, 207, -70) / 400.0), 1e-9);
  EXPECT_FALSE(top.contains("fl_x"));

  expect_success(command({"box.obj"}, "z", options + Words{"--up", "z", "--device", "emulated", "--layout", "ring"}));
  expect_on_box(back_project("z/box"), {0.125, 0.25, 0.5});
}

TEST_F(Views, CalibratedAndOrthographicCamerasAreRenderedAsGivenAndWritten) {
  folder.write("box.obj", box_obj());
  const Words options{"--size", "61x45", "--views", "7", "--aov", "depth,normal"};
  expect_success(command({"box.obj"}, "ortho", options + Words{"--ortho-height", "1.3"}));
  expect_on_box(back_project("ortho/box"), {0.125, 0.5, 0.25});
  json top = read_json("ortho/box/transforms.json");
  EXPECT_EQ(top.at("camera_model"), "ORTHOPHOTO");

  for (const std::string model : {"ORTHOPHOTO", "OPENCV"}) {
    const double length = model == "OPENCV" ? 90 : 40;
    const json lens{{"camera_model", model}, {"w", 61},    {"h", 45}, {"fl_x", length},
                    {"fl_y", 0.8 * length},  {"cx", 24.3}, {"cy", 27}};
    json cameras = lens;
    for (const json& frame : top.at("frames"))
      cameras["frames"].push_back({{"transform_matrix", frame.at("transform_matrix")}});
    folder.write("c.json", cameras.dump());
    expect_success({"dataset", "box.obj", "-o", model, "--cameras", "c.json", "--aov", "depth,normal", "--spp", "4",
                    "--device", "cpu"});
    expect_on_box(back_project(model + "/box"), {0.125, 0.5, 0.25});
    for (const char* key : {"fl_x", "fl_y", "cx", "cy"})
      EXPECT_NEAR(read_json(model + "/box/transforms.json").at(key), lens.at(key), 1e-9) << key;
  }
}

TEST_F(Views, AxesAreInTheirOrderAndRandomViewsFollowTheModelAndTheSeed) {
  write_boxes(2);
  const auto directions = [&](const std::string& model) {
    std::vector<glm::dvec3> all;
    const json top = read_json(model + "/transforms.json");
    for (const json& frame : top.at("frames")) all.emplace_back(glm::round(matrix_of(frame)[2] * 1e9) / 1e9);
    return all;
  };
  expect_success(command({"models", "--layout", "axes", "--views", "6"}));
  EXPECT_EQ(directions("out/00"),
            (std::vector<glm::dvec3>{{0, -1, 0}, {1, 0, 0}, {0, 1, 0}, {-1, 0, 0}, {0, 0, 1}, {0, 0, -1}}));

  const Words random{"models", "--layout", "random", "--views",     "200", "--size",
                     "1x1",    "--spp",    "1",      "--elevation", "0:90"};
  expect_success(command(random, "a"));
  expect_success(command(random, "b", {"--seed", "1"}));
  EXPECT_NE(directions("a/00"), directions("a/01"));
  EXPECT_NE(directions("a/00"), directions("b/00"));
  glm::dvec3 mean(0);
  for (const glm::dvec3& direction : directions("a/00")) mean += direction / 200.0;
  EXPECT_LT(glm::distance(mean, {0, 0, 0.5}), 0.15);
}

TEST_F(Views, EachFormatHasItsOwnUpAxisAndPositionsAreInTheDataSetsFrame) {
  folder.write("box.obj", box_obj());
  expect_success(command({"box.obj", "--mesh"}, "first"));
  copy(file("first/box/mesh.ply"), file("turned.PLY"));
  expect_success(command({"box.obj", "turned.PLY", "--up", "stl=x, ply=z", "--aov", "position", "--size", "64x64",
                          "--layout", "ring", "--views", "8"}));
  for (const auto& [model, up] : {std::pair("out/box/", "y"), {"out/turned/", "z"}}) {
    const json top = read_json(std::string(model) + "transforms.json");
    EXPECT_EQ(top.at("up"), up);
    const auto most = [&](const char* axis) {
      float largest = 0;
      for (const json& frame : top.at("frames")) {
        const std::string name = frame.at("position_file_path");
        largest = std::max(largest, std::ranges::max(exr_channel(file(model) / name, axis).pixels));
      }
      return largest;
    };
    EXPECT_LT(glm::distance(glm::vec3(most("R"), most("G"), most("B")), {0.125, 0.5, 0.25}), 0.01) << model;
  }
}

TEST_F(Views, TheMeshIsWeldedAndTheReportHasTheFigures) {
  folder.write("box.mtl", "newmtl a\nKd 1 0 0\nnewmtl b\nKd 0 1 0\nnewmtl unused\n");
  std::string box = box_obj();
  folder.write("box.obj", "mtllib box.mtl\nusemtl a\n" + box.insert(box.find("f 3 7"), "o rest\nusemtl b\n"));
  const Words words = command({"box.obj", "--mesh", "--format", "exr"});
  expect_success(words);
  EXPECT_THAT(content("out/box/mesh.ply"),
              testing::AllOf(HasSubstr("element vertex 8\n"), HasSubstr("element face 12\n")));
  const auto coverage = [&](const std::string& name) {
    const std::vector<float> alphas = exr_channel(file(name), "A").pixels;
    return std::accumulate(alphas.begin(), alphas.end(), 0.0) / 256;
  };
  // A model that is kept gets its line back, with the figures.
  remove(file("out/report.jsonl"));
  expect_success(words);
  const json line = report().at("box.obj");
  EXPECT_EQ(line.at("triangles"), 12);
  EXPECT_EQ(line.at("materials"), 2);
  EXPECT_EQ(line.at("duration"), 0);
  EXPECT_NEAR(line.at("coverage"), std::min(coverage("out/box/000.exr"), coverage("out/box/001.exr")), 1e-6);
}

TEST_F(Views, ALaterBatchHasItsOwnCamerasAndNoise) {
  folder.write("box.obj", box_obj());
  const Words options{"--size", "160x160", "--aov", "depth,normal", "--layout", "ring", "--threads", "1"};
  expect_success(command({"box.obj"}, "out", options + Words{"--views", "5"}));
  expect_on_box(back_project("out/box"), {0.125, 0.5, 0.25});
  json top = read_json("out/box/transforms.json");
  const json first = top.at("frames").at(0);
  for (json& frame : top.at("frames")) frame = first;
  folder.write("same.json", top.dump());
  expect_success({"dataset", "box.obj", "-o", "same", "--cameras", "same.json", "--spp", "4", "--device", "cpu"});
  std::set<std::string> pictures;
  for (int view = 0; view < 5; ++view) pictures.insert(content(fmt::format("same/box/00{}.png", view)));
  EXPECT_EQ(pictures.size(), 5U);
  EXPECT_TRUE(content("same/box/000.png") == content("out/box/000.png"));
}

TEST_F(Views, CamerasLookAtTheCentreFromWhereTheyWereAskedTo) {
  folder.write("box.obj", box_obj({0, 0, 0}, {1, 1, 1}));
  expect_success(command({"box.obj"}, "ring",
                         {"--layout", "ring", "--views", "4", "--elevation", "30", "--distance", "2", "--fov", "90"}));
  const json ring = read_json("ring/box/transforms.json");
  EXPECT_NEAR(ring.at("fl_y"), 8, 1e-12);
  EXPECT_LT(glm::distance(matrix_of(ring.at("frames").at(0))[3], {0, -std::numbers::sqrt3, 1, 1}), 1e-12);
  EXPECT_LT(glm::distance(matrix_of(ring.at("frames").at(1))[3], {std::numbers::sqrt3, 0, 1, 1}), 1e-12);

  expect_success(command({"box.obj"}, "sphere", {"--views", "40", "--size", "24x48"}));
  const json sphere = read_json("sphere/box/transforms.json");
  glm::dvec3 sum(0);
  for (const json& frame : sphere.at("frames")) {
    const glm::dmat4 matrix = matrix_of(frame);
    EXPECT_LT(glm::distance(glm::normalize(glm::dvec3(matrix[3])), glm::dvec3(matrix[2])), 1e-12);
    EXPECT_EQ(matrix[0].z, 0);
    EXPECT_GT(matrix[1].z, 0);
    sum += glm::dvec3(matrix[2]);
    const Bitmap view = load_bitmap(file("sphere/box") / frame.at("file_path").get<std::string>());
    for (int y = 0; y < view.height; ++y) EXPECT_LT(pixel_at(view, 0, y).a + pixel_at(view, 23, y).a, 255);
  }
  EXPECT_LT(glm::length(sum) / 40, 0.02);
}

TEST_F(Views, EdgesHaveTheModelsColourAndTheLightIsOnTop) {
  folder.write("red.mtl", "newmtl red\nKd 0.5 0 0\nKs 0\n");
  folder.write("box.obj", "mtllib red.mtl\n" + box_obj());
  const Words film{"--size", "32x32", "--spp", "256", "--tonemap", "none"};
  expect_success(command({"box.obj"}, "out", film + Words{"--environment", "1"}));
  int edges = 0;
  for (const glm::u8vec4& pixel : load_bitmap(file("out/box/000.png")).pixels) {
    if (pixel.a == 0) continue;
    edges += pixel.a < 200 ? 1 : 0;
    EXPECT_NEAR(pixel.r, 188, 2);
    EXPECT_EQ(pixel.g, 0);
  }
  EXPECT_GT(edges, 10);

  const auto red_from = [&](const std::string& elevation) {
    expect_success(command({"box.obj"}, elevation, film + Words{"--views", "1", "--elevation", elevation}));
    return pixel_at(load_bitmap(file(elevation + "/box/000.png")), 16, 16).r;
  };
  EXPECT_GT(red_from("90"), red_from("-90") + 20);
}

TEST_F(Views, TheMeshIsTheNormalisedModel) {
  folder.write("box.obj", box_obj({5, 5, 5}, {6, 7, 9}) + "v 100 100 100\n");
  expect_success(command({"box.obj"}, "out", {"--mesh", "--format", "exr"}));
  EXPECT_THAT(listing(file("out/box")),
              ElementsAre(".cutrace.json", "000.exr", "001.exr", "mesh.ply", "transforms.json"));
  Scene scene;
  place_model(import_model(file("out/box/mesh.ply"), {}, scene), -1, -1, 1, scene);
  const Mesh& mesh = scene.meshes.at(0);
  double volume = 0;
  for (const glm::uvec3& t : mesh.triangles) {
    volume += glm::determinant(glm::mat3(mesh.positions[t.x], mesh.positions[t.y], mesh.positions[t.z])) / 6;
  }
  EXPECT_NEAR(volume, 0.125, 1e-6);
  EXPECT_LT(glm::distance(scene_bounds(scene, 0).max, {0.125, 0.5, 0.25}), 1e-6);
}

TEST_F(Views, DenoisingCutsTheErrorAndKeepsTheOutline) {
  if (std::getenv("CUTRACE_OIDN") == nullptr) GTEST_SKIP() << "CUTRACE_OIDN does not name Open Image Denoise";
  const auto view = [&](const std::string& output, const Words& more) {
    const Words film{"--size", "48x48", "--views", "1", "--distance", "1.5", "--format", "exr"};
    expect_success(command({CUTRACE_SOURCE_DIR "/scenes/models/penguin.obj"}, output, film + more));
    return load_stored_image(file(output + "/penguin/000.exr")).pixels;
  };
  const auto truth = view("truth", {"--spp", "512", "--seed", "1"});
  const auto noisy = view("noisy", {});
  const auto clean = view("clean", {"--denoise"});
  glm::dvec2 errors(0);
  for (std::size_t i = 0; i < truth.size(); ++i) {
    ASSERT_EQ(clean[i].a, noisy[i].a);
    const glm::dvec2 gaps(glm::distance(noisy[i], truth[i]), glm::distance(clean[i], truth[i]));
    if (truth[i].a == 1) errors += gaps * gaps;
  }
  EXPECT_LT(errors.y, errors.x / 2);
}

TEST_F(Views, CameraFilesOfOtherProgramsAreReadOrRefusedWithTheCause) {
  folder.write("box.obj", box_obj());
  const std::string pose = R"("transform_matrix": [[2,0,0,0],[0,0,-2,-3],[0,2,0,0],[0,0,0,1]])";
  const auto run_with = [&](const std::string& top, const std::string& frame) {
    folder.write("c.json", fmt::format("\xef\xbb\xbf{{{}\r\n\"frames\": [{{{}}}]}}", top, frame));
    return run({"dataset", "box.obj", "-o", "out", "--cameras", "c.json", "--spp", "1", "--device", "cpu"});
  };
  const std::string lens = R"("w": 20.0, "h": 10, "fl_x": 10, "k1": 0,)";
  EXPECT_EQ(run_with(lens, pose).status, 0);
  const json written = read_json("out/box/transforms.json");
  EXPECT_EQ(written.at("h"), 10);
  EXPECT_NEAR(written.at("camera_angle_x"), std::numbers::pi / 2, 1e-12);
  EXPECT_EQ(matrix_of(written.at("frames").at(0))[2], glm::dvec4(0, -1, 0, 0));

  expect_failure(run_with("", pose), 1, "c.json: frames[0]: there is no camera_angle_x");
  expect_failure(run_with(R"("camera_angle_x": 40,)", pose), 1, "in radians");
  expect_failure(run_with(R"("camera_angle_x": 1, "cx": 7,)", pose), 1, "cx is in pixels, so it needs w");
  expect_failure(run_with(lens + R"("camera_model": "OPENCV_FISHEYE",)", pose), 1, "camera_model is 'OPENCV_FISHEYE'");
  expect_failure(run_with(lens, pose + R"(, "camera_type": "equirectangular")"), 1, "'equirectangular'");
  expect_failure(run_with(lens, pose + R"(, "proj_type": 1)"), 1, "proj_type is 1");
  expect_failure(run_with(lens + R"("is_fisheye": true,)", pose), 1, "is_fisheye is true");
  expect_failure(run_with(lens + R"("distortion_params": [0, 0.1],)", pose), 1, "no distortion");
  expect_failure(run_with(lens + R"("fl_y": -3,)", pose), 1, "fl_x / fl_y is");
  expect_failure(run_with(R"("camera_model": "ORTHOPHOTO",)", pose), 1, "there is no ortho_height");
  expect_failure(run_with(lens, pose + R"(, "time": -1)"), 1, "time is -1");
  expect_failure(run_with(lens, pose + R"(, "k1": 0.1)"), 1, "no distortion");
  expect_failure(run_with(lens, R"("transform_matrix": [[-1,0,0,0],[0,1,0,0],[0,0,1,3]])"), 1, "mirrors");
  expect_failure(run_with(lens, R"("transform_matrix": [[1,0,0,0],[0,1,0,0],[0,0,1,0],[0,0,3,1]])"), 1, "transposed");
  expect_failure(run_with(lens, R"("transform_matrix": 1)"), 1, "4 rows of 4 numbers");
  expect_failure(run_with("oops", pose), 1, "c.json: parse error at line 1");
}

TEST_F(Views, WrongUsageMakesNoFolder) {
  folder.write("box.obj", box_obj());
  expect_failure(run({"dataset", "box.obj"}), 2, "-o DIR");
  expect_failure(run(command({})), 2, "name models");
  expect_failure(run(command({"box.obj", "--shard", "3/3"})), 2, "from 0 to N - 1");
  expect_failure(run(command({"box.obj", "--fov", "60:20"})), 2, "A not after B");
  expect_failure(run(command({"box.obj", "--cameras", "c.json"})), 2, "--cameras or --views");
  expect_failure(run(command({"box.obj", "--format", "jpg"})), 2, "give a background colour");
  expect_failure(run(command({"box.obj", "--layout", "axes"})), 2, "has six views");
  expect_failure(run(command({"box.obj", "--fov", "9", "--ortho-height", "1"})), 2, "--fov or --ortho-height");
  expect_failure(run(command({"box.obj", "--time", "1", "--animate"})), 2, "--time or --animate");
  expect_failure(run(command({"box.obj", "--pose", "rest", "--animate"})), 2, "need --pose clip");
  expect_failure(run(command({"box.obj", "--environment", "1", "--lightings", "2"})), 2, "light that can be drawn");
  expect_failure(run(command({"box.obj", "--lightings", "50001"})), 2, "may have 100000 frames");
  expect_failure(run(command({"box.obj", "--splits", "0:0:0"})), 2, "not 0");
  expect_failure(run(command({"box.obj", "--aov", "depth", "--aov-format", "png", "--distance", "70"})), 2,
                 "--depth-unit");
  for (const char* up : {"blend=z", "stl", "stl=w", "stl=z=y", "z,"})
    expect_failure(run(command({"box.obj", "--up", up})), 2, "stl=z,ply=z");
  EXPECT_FALSE(exists(file("out")));
}

}  // namespace
}  // namespace cutrace
