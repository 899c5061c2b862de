#include <tiny_gltf.h>

#include "host/import/words.h"

namespace cutrace {

std::string decode_base64(std::string_view text) {
  std::vector<unsigned char> bytes;
  std::string type;
  tinygltf::DecodeDataURI(&bytes, type, std::string("data:application/octet-stream;base64,").append(text), 0, false);
  return {bytes.begin(), bytes.end()};
}

}  // namespace cutrace
