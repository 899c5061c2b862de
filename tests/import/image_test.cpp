#include <ImfRgbaFile.h>
#include <stb_image_write.h>
#include <webp/encode.h>

#include <cmath>

#include "cutrace/load.h"
#include "host/import/image_file.h"
#include "host/system/read_file.h"
#include "imported.h"

namespace cutrace {
namespace {

using ImageFile = Importing;

constexpr int image_side = 32;

/// Orange above, and blue below.
std::string encoded_image(const std::string& format) {
  std::vector<glm::u8vec4> pixels(image_side * image_side, {0, 0, 255, 255});
  std::fill_n(pixels.begin(), pixels.size() / 2, glm::u8vec4(255, 128, 0, 255));
  std::string bytes;
  const auto collect = [](void* to, void* data, int size) {
    static_cast<std::string*>(to)->append(static_cast<char*>(data), size);
  };
  if (format == "png") stbi_write_png_to_func(collect, &bytes, image_side, image_side, 4, pixels.data(), 0);
  if (format == "jpg") stbi_write_jpg_to_func(collect, &bytes, image_side, image_side, 4, pixels.data(), 100);
  if (format == "bmp") stbi_write_bmp_to_func(collect, &bytes, image_side, image_side, 4, pixels.data());
  if (format == "tga") stbi_write_tga_to_func(collect, &bytes, image_side, image_side, 4, pixels.data());
  if (format == "hdr") {
    std::vector<glm::vec3> linear(pixels.size(), {0, 0, 1});
    std::fill_n(linear.begin(), linear.size() / 2, glm::vec3(1, 0.216, 0));
    stbi_write_hdr_to_func(collect, &bytes, image_side, image_side, 3, &linear[0].x);
  }
  if (format == "webp") {
    std::uint8_t* data = nullptr;
    const std::size_t size = WebPEncodeLosslessRGBA(&pixels[0].x, image_side, image_side, 4 * image_side, &data);
    collect(&bytes, data, static_cast<int>(size));
    WebPFree(data);
  }
  return bytes;
}

std::string image_refusal(const std::filesystem::path& file) {
  return message_of([&] { load_image(file); });
}

TEST_F(ImageFile, EachFormatIsKnownByItsContentAndMadeLinear) {
  for (const std::string format : {"png", "jpg", "bmp", "tga", "hdr", "webp"}) {
    SCOPED_TRACE(format);
    const std::string bytes = encoded_image(format);
    const Image image = load_image(folder.write("image.gif", bytes));
    ASSERT_EQ(image.width, image_side);
    EXPECT_LT(glm::distance(image.pixels.front(), {1, 0.216, 0, 1}), 0.02);
    EXPECT_LT(glm::distance(image.pixels.back(), {0, 0, 1, 1}), 0.02);
    for (const std::size_t kept :
         {std::size_t{0}, std::size_t{9}, bytes.size() / 2, bytes.size() * 7 / 10, bytes.size() - 14}) {
      EXPECT_THAT(image_refusal(folder.write("cut", bytes.substr(0, kept))), HasSubstr("cut:")) << kept;
    }
  }
}

TEST_F(ImageFile, AClaimedSizeIsRefused) {
  std::string bytes = red_image;
  bytes[13] = bytes[15] = 60;
  EXPECT_THAT(image_refusal(folder.write("a.tga", bytes)), HasSubstr("too short"));
  bytes[13] = bytes[15] = '\xf0';
  EXPECT_THAT(image_refusal(folder.write("a.tga", bytes)), HasSubstr("limit"));
  EXPECT_THAT(image_refusal(folder.path()), HasSubstr("folder"));
}

TEST_F(ImageFile, TheBadValuesOfASkyAreMadeHarmless) {
  const std::filesystem::path file = folder.path() / "sky.exr";
  const std::vector<Imf::Rgba> pixels{{NAN, -1, INFINITY}, {0.5, 2, 8}};
  {
    Imf::RgbaOutputFile output(file.c_str(), Imath::Box2i({0, 0}, {9, 9}), Imath::Box2i({3, 5}, {4, 5}),
                               Imf::WRITE_RGB);
    output.setFrameBuffer(pixels.data() - 3, 1, 0);
    output.writePixels(1);
  }
  EXPECT_THAT(load_image(file).pixels, testing::ElementsAre(glm::vec4(0, 0, 65504, 1), glm::vec4(0.5, 2, 8, 1)));
  const std::filesystem::path lit = folder.write("a.json", R"({"environment": {"type": "image", "file": "sky.exr"}})");
  EXPECT_THAT(load_scene(lit).warnings, Contains(HasSubstr("sky.exr: 2 of its values")));
  EXPECT_EQ(load_stored_image(file).pixels[0].y, -1);
  const std::string bytes = read_file(file);
  EXPECT_THAT(image_refusal(folder.write("cut.exr", bytes.substr(0, bytes.size() - 4))), HasSubstr("cut.exr:"));
}

}  // namespace
}  // namespace cutrace
