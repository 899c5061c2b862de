#include <array>
#include <csetjmp>
#include <cstdio>

// libjpeg's headers need <cstdio>, and do not include it.
#include <jerror.h>
#include <jpeglib.h>

#include "host/import/image/decoders.h"

namespace cutrace {
namespace {

/// libjpeg reports an error by a call that must not return, and C frames cannot be thrown through.
class JpegReader {
 public:
  JpegReader() {
    info_.err = jpeg_std_error(&errors_);
    info_.client_data = this;
    errors_.error_exit = leave;
    errors_.emit_message = [](j_common_ptr info, int /*level*/) {
      if (info->err->msg_code == JWRN_JPEG_EOF || info->err->msg_code == JWRN_HIT_MARKER) leave(info);
    };
  }
  ~JpegReader() { jpeg_destroy_decompress(&info_); }
  JpegReader(const JpegReader&) = delete;
  JpegReader& operator=(const JpegReader&) = delete;

  void read(std::string_view bytes, const std::string& name, Bitmap& bitmap) {
    if (setjmp(exit_) != 0) fail("{}: damaged JPEG: {}", name, message_.data());  // NOLINT(cert-err52-cpp)
    jpeg_create_decompress(&info_);
    jpeg_mem_src(&info_, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
    jpeg_read_header(&info_, TRUE);
    check_image_size(info_.image_width, info_.image_height, bytes.size() * 1024, name);
    const bool inks = info_.num_components == 4;
    info_.out_color_space = inks ? JCS_CMYK : JCS_EXT_RGBA;
    jpeg_start_decompress(&info_);
    bitmap.width = static_cast<int>(info_.output_width);
    bitmap.height = static_cast<int>(info_.output_height);
    // The bitmap grows row by row, so that only what the file really holds takes memory.
    bitmap.pixels.reserve(std::size_t{info_.output_width} * info_.output_height);
    while (info_.output_scanline < info_.output_height) {
      bitmap.pixels.resize(bitmap.pixels.size() + info_.output_width);
      JSAMPROW row = &bitmap.pixels[bitmap.pixels.size() - info_.output_width].x;
      jpeg_read_scanlines(&info_, &row, 1);
    }
    if (inks) {
      // Adobe's programs, the only common source of CMYK, store each ink inverted.
      for (glm::u8vec4& pixel : bitmap.pixels) pixel = glm::u8vec4(glm::ivec3(pixel) * int{pixel.w} / 255, 255);
    }
  }

 private:
  [[noreturn]] static void leave(j_common_ptr info) {
    auto* reader = static_cast<JpegReader*>(info->client_data);
    info->err->format_message(info, reader->message_.data());
    std::longjmp(reader->exit_, 1);  // NOLINT(cert-err52-cpp)
  }

  jpeg_decompress_struct info_{};
  jpeg_error_mgr errors_{};
  std::jmp_buf exit_{};
  std::array<char, JMSG_LENGTH_MAX> message_{};
};

}  // namespace

Bitmap decode_jpeg(std::string_view bytes, const std::string& name) {
  Bitmap bitmap;
  JpegReader().read(bytes, name, bitmap);
  return bitmap;
}

}  // namespace cutrace
