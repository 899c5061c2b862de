// By libjpeg-turbo, which is several times as fast as stb_image_write.
#include <cstdio>
// jpeglib.h needs the above.
#include <jpeglib.h>

#include <array>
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

struct JpegBytes : jpeg_destination_mgr {
  static boolean grow(j_compress_ptr jpeg) {
    auto& self = *static_cast<JpegBytes*>(jpeg->dest);
    const std::size_t used = self.bytes.size();
    self.free_in_buffer = used + 65'536;
    self.bytes.resize(used + self.free_in_buffer);
    self.next_output_byte = reinterpret_cast<JOCTET*>(&self.bytes[used]);
    return TRUE;
  }

  std::string bytes;
};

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
  JpegBytes output{{.init_destination = [](j_compress_ptr started) { JpegBytes::grow(started); },
                    .empty_output_buffer = JpegBytes::grow,
                    .term_destination = [](j_compress_ptr) {}}};
  jpeg.dest = &output;
  jpeg.image_width = picture.color.width;
  jpeg.image_height = picture.color.height;
  jpeg.input_components = 3;
  jpeg.in_color_space = JCS_RGB;
  jpeg_set_defaults(&jpeg);
  jpeg_set_quality(&jpeg, quality, TRUE);
  jpeg.comp_info[0].h_samp_factor = jpeg.comp_info[0].v_samp_factor = 1;  // Colour at full resolution.
  jpeg_start_compress(&jpeg, TRUE);
  while (jpeg.next_scanline < jpeg.image_height) {
    JSAMPROW row = &pixels[std::size_t{3} * jpeg.image_width * jpeg.next_scanline];
    jpeg_write_scanlines(&jpeg, &row, 1);
  }
  jpeg_finish_compress(&jpeg);
  output.bytes.resize(output.bytes.size() - output.free_in_buffer);
  return std::move(output.bytes);
}

}  // namespace cutrace
