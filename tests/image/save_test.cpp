#include "cutrace/save.h"

#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfInputFile.h>
#include <gmock/gmock.h>

#include <cstring>
#include <map>

#include "cutrace/error.h"
#include "host/image/aov_files.h"
#include "host/image/difference.h"
#include "host/import/image_file.h"
#include "host/system/read_file.h"
#include "support/listing.h"
#include "support/scratch_folder.h"

namespace cutrace {
namespace {

using testing::ElementsAre;
using testing::Key;
using testing::Pair;

/// Each channel's value at the last pixel.
std::map<std::string, float> last_exr_pixel(const std::filesystem::path& file) {
  Imf::InputFile input(file.c_str());
  const Imath::V2i last = input.header().dataWindow().max;
  std::map<std::string, float> values;
  for (auto channel = input.header().channels().begin(); channel != input.header().channels().end(); ++channel) {
    std::vector<float> row(last.x + 1);
    Imf::FrameBuffer buffer;
    buffer.insert(channel.name(), Imf::Slice(Imf::FLOAT, reinterpret_cast<char*>(row.data()), sizeof(float), 0));
    input.setFrameBuffer(buffer);
    input.readPixels(last.y);
    values[channel.name()] = row.back();
  }
  return values;
}

struct Saving : testing::Test {
  Saving() {
    picture.color = {181, 97, {}};
    for (int y = 0; y < 97; ++y) {
      for (int x = 0; x < 181; ++x) picture.color.pixels.emplace_back(0.1 + x / 100.0, 0.1 + y / 97.0, 0.3, 1);
    }
    const Aovs seen{{0.25, 0.5, 0.75}, 1000.123F, {0, -1, 0.5}, 70'001, {7, 100, 0}, 0.125, {-1.5, 2, 0}, 0.75};
    picture.aovs = {181, 97, std::vector(picture.color.pixels.size(), seen)};
  }

  std::filesystem::path saved(const std::string& name, const SaveOptions& options = {}) {
    save(picture, folder.path() / name, options);
    return folder.path() / name;
  }

  ScratchFolder folder;
  Picture picture;
};

TEST_F(Saving, AnExrHoldsTheRadianceItself) {
  picture.exposure = 3;
  EXPECT_EQ(load_stored_image(saved("a.exr")).pixels, picture.color.pixels);
  EXPECT_THAT(last_exr_pixel(saved("a.EXR")), ElementsAre(Key("B"), Key("G"), Key("R")));
  picture.transparent = true;
  picture.color.pixels.back() = {0.25, 0.125, 0, 0.5};
  EXPECT_EQ(load_stored_image(saved("a.exr")).pixels, picture.color.pixels);
  EXPECT_EQ(load_stored_image(saved("a.exr", {.background = glm::vec3(1, 0, 2)})).pixels.back(),
            glm::vec4(0.75, 0.125, 1, 1));
}

TEST_F(Saving, APngHoldsWhatTheScreenShows) {
  EXPECT_EQ(load_bitmap(saved("a.png")).pixels, to_bitmap(picture).pixels);
  picture.transparent = true;
  picture.color.pixels[500] *= 0.25;
  EXPECT_EQ(load_bitmap(saved("a.png")).pixels, to_bitmap(picture).pixels);
}

TEST_F(Saving, LossyFormatsComeClose) {
  EXPECT_LT(compare_images(load_stored_image(saved("a.jpg")), load_stored_image(saved("a.png"))).rmse, 0.01);
  EXPECT_LT(compare_images(load_stored_image(saved("a.hdr")), picture.color).largest, 2.0 / 256);
  EXPECT_LT(compare_images(load_stored_image(saved("a.exr", {.half = true})), picture.color).largest, 1.0 / 2000);
}

TEST_F(Saving, HalfKeepsDepthAndIdWholeAndColoursFinite) {
  picture.aov_set = {true, true, true, true};
  picture.color.pixels.back() = {1e6, 1, 2, 1};
  const std::map<std::string, float> expected{
      {"R", 65504},     {"G", 1},          {"B", 2},           {"Z", 1000.123F},  {"id", 70'001},    {"normal.X", 0},
      {"normal.Y", -1}, {"normal.Z", 0.5}, {"albedo.R", 0.25}, {"albedo.G", 0.5}, {"albedo.B", 0.75}};
  EXPECT_EQ(last_exr_pixel(saved("a.exr", {.half = true})), expected);
  EXPECT_THAT(listing(folder.path()), ElementsAre("a.exr"));
}

TEST_F(Saving, AovsLieBesideAPng) {
  picture.aov_set = {.depth = true, .normal = true};
  saved("a.b.png");
  EXPECT_THAT(listing(folder.path()), ElementsAre("a.b.depth.exr", "a.b.normal.exr", "a.b.png"));
  EXPECT_THAT(last_exr_pixel(folder.path() / "a.b.depth.exr"), ElementsAre(Pair("Y", 1000.123F)));
  EXPECT_THAT(last_exr_pixel(folder.path() / "a.b.normal.exr"),
              ElementsAre(Pair("B", 0.5), Pair("G", -1), Pair("R", 0)));
}

TEST_F(Saving, AFormatForAovsTakesThemOutOfAnExr) {
  picture.aov_set = {.metallic = true, .position = true};
  EXPECT_THAT(last_exr_pixel(saved("a.exr")),
              testing::IsSupersetOf({Pair("metallic", 0.125F), Pair("position.X", -1.5F)}));
  EXPECT_THAT(last_exr_pixel(saved("a.exr", {.aov_format = AovFormat::npy})),
              ElementsAre(Key("B"), Key("G"), Key("R")));
  for (const auto& [name, shape, count, first] :
       {std::tuple("metallic", "(97, 181)", 1, 0.125F), {"position", "(97, 181, 3)", 3, -1.5F}}) {
    const std::string bytes = read_file(folder.path() / (std::string("a.") + name + ".npy"));
    ASSERT_EQ(bytes.size(), 128U + 97 * 181 * 4 * count);
    EXPECT_TRUE(bytes.starts_with(
        std::string("\x93NUMPY\1\0\x76\0{'descr': '<f4', 'fortran_order': False, 'shape': ", 60) + shape));
    EXPECT_EQ(bytes[127], '\n');
    EXPECT_EQ(std::memcmp(&bytes[128], &first, sizeof first), 0);
  }
}

TEST_F(Saving, APngOfAnAovHasTheLevelsOfTheManual) {
  picture.aov_set = {true, true, true, true, true, true, true, true};
  picture.aovs.pixels[0] = {};
  picture.aovs.pixels[1].depth = 1e-6F;
  const SaveOptions options{.aov_format = AovFormat::png, .depth_unit = 0.02};
  saved("a.png", options);
  const auto levels = [&](const std::string& name, std::size_t pixel = 500) {
    return glm::ivec3(decode_bitmap(read_file(folder.path() / ("a." + name + ".png")), name, BitDepth::sixteen)
                          .wide_pixels.at(pixel));
  };
  EXPECT_EQ(levels("depth", 0).x, 0);
  EXPECT_EQ(levels("depth", 1).x, 1);
  EXPECT_EQ(levels("depth").x, 50'006);
  EXPECT_EQ(levels("position"), glm::ivec3(32'693, 32'868, 32'768));
  EXPECT_EQ(levels("normal"), glm::ivec3(32'768, 1, 49'152));
  EXPECT_EQ(levels("albedo"), glm::ivec3(16'384, 32'768, 49'151));
  EXPECT_EQ(levels("roughness").x, 49'151);
  EXPECT_EQ(levels("emission"), glm::ivec3(7000, 65'535, 0));
  EXPECT_TRUE(exceeds_png_range(picture, options));
  picture.aov_set.id = false;
  EXPECT_FALSE(exceeds_png_range(picture, options));
  EXPECT_TRUE(exceeds_png_range(picture, {.aov_format = AovFormat::png}));
}

TEST_F(Saving, NoFileAppearsIfOneFails) {
  picture.aov_set = {.depth = true, .id = true};
  create_directory(folder.path() / "a.id.exr");
  EXPECT_THROW(saved("a.png"), Error);
  EXPECT_THAT(listing(folder.path()), ElementsAre("a.id.exr"));
}

TEST_F(Saving, RefusesWhatAFormatCannotHold) {
  EXPECT_THROW(saved("a.tiff"), Error);
  EXPECT_THROW(saved("a.mp4"), Error);
  picture.transparent = true;
  EXPECT_THROW(saved("a.jpg"), Error);
  picture.color.pixels.pop_back();
  EXPECT_THROW(saved("a.png"), Error);
  EXPECT_THAT(listing(folder.path()), testing::IsEmpty());
}

TEST_F(Saving, AFullDiskIsAnErrorInEveryFormat) {
  for (const char* name : {"a.png", "a.jpg", "a.exr", "a.hdr"}) {
    std::filesystem::create_symlink("/dev/full", folder.path() / name);
    EXPECT_THAT([&] { saved(name); }, testing::ThrowsMessage<Error>(testing::HasSubstr("No space left")));
  }
}

TEST(Difference, HasTheFiguresOfASmallCase) {
  const Image reference{3, 1, {glm::vec4(1), glm::vec4(0.3, 0.3, 0.3, 1), glm::vec4(1)}};
  const Difference difference = compare_images({3, 1, {glm::vec4(1), {0.3, 0.9, 0.3, 0.5}, glm::vec4(NAN)}}, reference);
  EXPECT_EQ(difference.different, 1U);
  EXPECT_EQ(difference.not_finite, 1U);
  EXPECT_NEAR(difference.mean, 0.75, 1e-6);
  EXPECT_NEAR(difference.rmse, std::sqrt(0.36 / 6), 1e-6);
  EXPECT_NEAR(difference.relative_mse, 0.36 / 0.1 / 6, 1e-6);
  EXPECT_NEAR(difference.largest, 0.6, 1e-6);
  EXPECT_EQ(difference.largest_alpha, 0.5);
}

}  // namespace
}  // namespace cutrace
