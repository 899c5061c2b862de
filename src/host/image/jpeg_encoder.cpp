// JPEG files are encoded by libjpeg-turbo, which is several times as fast as stb_image_write.
#include <cstdio>
// jpeglib.h uses FILE and size_t without including them.
#include <jpeglib.h>

#include <array>
#include <cstdlib>
#include <memory>

#include "host/image/encoders.h"
#include "host/image/screen.h"
#include "host/system/fail.h"

namespace cutrace {
namespace {

[[noreturn]] void throw_jpeg_error(j_common_ptr jpeg) {
  std::array<char, JMSG_LENGTH_MAX> message{};
  jpeg->err->format_message(jpeg, message.data());
  fail("cannot encode a JPEG: {}", message.data());
}

}  // namespace

std::string encode_jpg(const Picture& picture, const SaveOptions& options) {
  constexpr int quality = 95;
  const auto pixels = to_screen(picture, options, 3);
  jpeg_error_mgr errors{};
  jpeg_compress_struct jpeg{};
  jpeg.err = jpeg_std_error(&errors);
  errors.error_exit = throw_jpeg_error;
  jpeg_create_compress(&jpeg);
  const std::unique_ptr<jpeg_compress_struct, decltype(&jpeg_destroy_compress)> owner(&jpeg, jpeg_destroy_compress);
  unsigned char* bytes = nullptr;
  std::size_t size = 0;
  jpeg_mem_dest(&jpeg, &bytes, &size);
  jpeg.image_width = picture.color.width;
  jpeg.image_height = picture.color.height;
  jpeg.input_components = 3;
  jpeg.in_color_space = JCS_RGB;
  jpeg_set_defaults(&jpeg);
  jpeg_set_quality(&jpeg, quality, TRUE);
  jpeg.comp_info[0].h_samp_factor = jpeg.comp_info[0].v_samp_factor = 1;  // Chroma is not subsampled.
  jpeg_start_compress(&jpeg, TRUE);
  while (jpeg.next_scanline < jpeg.image_height) {
    JSAMPROW row = &pixels[std::size_t{3} * jpeg.image_width * jpeg.next_scanline];
    jpeg_write_scanlines(&jpeg, &row, 1);
  }
  jpeg_finish_compress(&jpeg);
  const std::unique_ptr<unsigned char, decltype(&std::free)> bytes_owner(bytes, std::free);
  return {reinterpret_cast<const char*>(bytes), size};
}

}  // namespace cutrace
