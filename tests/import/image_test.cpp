#include <ImfRgbaFile.h>
#include <stb_image_write.h>
#include <tiffio.h>
#include <webp/encode.h>

#include <cmath>

#include "cutrace/load.h"
#include "host/import/image_file.h"
#include "host/import/words.h"
#include "host/render/scene_fingerprint.h"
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

/// Writes a TIFF of two rows, each in a strip of its own. Separate planes follow one another in `values`.
template <class T>
std::string tiff_bytes(const std::filesystem::path& file, int colors, int samples, std::vector<T> values,
                       int planes = 1) {
  TIFF* tiff = TIFFOpen(file.c_str(), "wb");
  const int row = static_cast<int>(values.size()) / 2 / planes;
  const std::map<int, int> fields{
      {TIFFTAG_IMAGEWIDTH, row * planes / samples},
      {TIFFTAG_IMAGELENGTH, 2},
      {TIFFTAG_ROWSPERSTRIP, 1},
      {TIFFTAG_BITSPERSAMPLE, 8 * sizeof(T)},
      {TIFFTAG_SAMPLESPERPIXEL, samples},
      {TIFFTAG_PHOTOMETRIC, colors},
      {TIFFTAG_COMPRESSION, COMPRESSION_LZW},
      {TIFFTAG_PLANARCONFIG, planes > 1 ? PLANARCONFIG_SEPARATE : PLANARCONFIG_CONTIG},
      {TIFFTAG_SAMPLEFORMAT, std::is_floating_point_v<T> ? SAMPLEFORMAT_IEEEFP : SAMPLEFORMAT_UINT}};
  for (const auto& [tag, value] : fields) TIFFSetField(tiff, tag, value);
  for (int strip = 0; strip < 2 * planes; ++strip)
    TIFFWriteEncodedStrip(tiff, strip, &values[strip * row], row * sizeof(T));
  TIFFClose(tiff);
  return read_file(file);
}

TEST_F(ImageFile, ATiffIsReadInEachLayout) {
  using Bytes = std::vector<std::uint8_t>;
  const std::filesystem::path file = folder.path() / "a.tif";
  const auto pixels = [](const std::string& bytes) { return decode_bitmap(bytes, "a").pixels; };
  const auto rows = testing::ElementsAre(glm::u8vec4(1, 2, 3, 255), glm::u8vec4(4, 5, 6, 255));
  EXPECT_THAT(pixels(tiff_bytes(file, PHOTOMETRIC_RGB, 3, Bytes{1, 2, 3, 4, 5, 6})), rows);
  EXPECT_THAT(pixels(tiff_bytes(file, PHOTOMETRIC_RGB, 3, Bytes{1, 4, 2, 5, 3, 6}, 3)), rows);
  EXPECT_EQ(pixels(tiff_bytes(file, PHOTOMETRIC_MINISBLACK, 2, Bytes{9, 8, 7, 0})).at(1), glm::u8vec4(7, 7, 7, 0));
  EXPECT_EQ(pixels(tiff_bytes(file, PHOTOMETRIC_MINISWHITE, 1, Bytes{0, 55})).at(1), glm::u8vec4(200, 200, 200, 255));
  const std::string floats = tiff_bytes<float>(file, PHOTOMETRIC_MINISBLACK, 1, {0.25F, 8});
  EXPECT_EQ(load_image(file).pixels.at(1), glm::vec4(8, 8, 8, 1));
  EXPECT_THAT(image_refusal(folder.write("cut", floats.substr(0, floats.size() / 2))), HasSubstr("cut: damaged TIFF"));
}

TEST_F(ImageFile, OnlyANormalMapKeepsSixteenBits) {
  tiff_bytes<std::uint16_t>(folder.path() / "a.tif", PHOTOMETRIC_RGB, 3,
                            {0x8001, 0x8002, 0xfffe, 0x8000, 0x8000, 0xffff});
  // This PNG is one pixel of the same colour.
  folder.write("a.png",
               decode_base64(
                   "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABEAIAAADA54+dAAAAD0lEQVR4nGNoYGxg+v8PAAgOAwH8z6jzAAAAAElFTkSuQmCC"));
  for (const std::string file : {"a.tif", "a.png"}) {
    EXPECT_EQ(texel(load_mtl("map_Kd " + file)), glm::ivec4(128, 128, 255, 255));
    EXPECT_THAT(scene.bitmaps.at(0).wide_pixels, IsEmpty());
    load_mtl("norm " + file);
    EXPECT_EQ(scene.bitmaps.at(0).wide_pixels.at(0), glm::u16vec4(0x8001, 0x8002, 0xfffe, 0xffff));
  }
}

TEST_F(ImageFile, AnExrTextureIsLinearWithStraightAlpha) {
  const Imf::Rgba pixel(0.1F, 2, -1, 0.5F);
  {
    Imf::RgbaOutputFile output((folder.path() / "a.exr").c_str(), 1, 1);
    output.setFrameBuffer(&pixel, 1, 0);
    output.writePixels(1);
  }
  EXPECT_EQ(texel(load_mtl("map_Kd a.exr")), glm::ivec4(51, 255, 0, 128));
  EXPECT_EQ(scene.bitmaps.at(0).format, TexelFormat::half);
  EXPECT_EQ(scene.bitmaps.at(0).wide_pixels.at(0).y, half(4).bits());
}

TEST_F(ImageFile, AFormatThatIsNotReadIsNamed) {
  folder.write("a.ktx2", "\xabKTX 20\xbb\r\n\x1a\n");
  load_mtl("map_Kd a.ktx2");
  EXPECT_THAT(scene.warnings, Contains(HasSubstr("KTX2 textures are not read")));
  EXPECT_THAT(image_refusal(folder.write("a", "DDS |")), HasSubstr("DDS images are not read"));
}

TEST_F(ImageFile, AnImageThatManyFilesNameIsHeldOnceAndHashedAsBefore) {
  folder.write("a.tga", red_image);
  load_mtl("map_Kd a.tga");
  std::filesystem::copy(folder.path() / "a.obj", folder.path() / "b.obj");
  const Scene shared = load_scene(folder.write("a.json", R"({"objects": [{"type": "mesh", "file": "a.obj"},
      {"type": "mesh", "file": "b.obj"}, {"type": "sphere", "material": {"type": "diffuse", "color": {"file": "a.tga"}}}]})"));
  validate(shared);
  ASSERT_EQ(shared.bitmaps.size(), 3);
  EXPECT_EQ(std::ranges::count_if(shared.bitmaps, [](const Bitmap& bitmap) { return !bitmap.pixels.empty(); }), 1);
  Scene copied = shared;
  copied.bitmaps.assign(3, scene.bitmaps.at(0));
  EXPECT_EQ(scene_fingerprint(shared, 0), scene_fingerprint(copied, 0));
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
