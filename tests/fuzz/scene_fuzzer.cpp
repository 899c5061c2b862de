// libFuzzer's target for the scene file. Whatever the text, the result is an Error or a valid scene.
//   scene_fuzzer CORPUS tests/fuzz/scene_seeds
#include <cstdint>
#include <cstdlib>
#include <string>

#include "../support/scratch_folder.h"
#include "cutrace/error.h"
#include "host/import/scene_file/scene_file.h"
#include "host/scene/validate.h"

namespace {

/// Whether it may name a file outside its folder, or rightly take long.
bool is_unfit(const std::string& text) {
  for (const char* way_out : {"..", "\"/", "\"\\"}) {
    if (text.find(way_out) != std::string::npos) return true;
  }
  for (std::size_t at = 0; (at = text.find("\"count\"", at)) != std::string::npos; ++at) {
    const std::size_t digit = text.find_first_of("0123456789", at);
    if (digit != std::string::npos && std::strtod(&text[digit], nullptr) > 40) return true;
  }
  return text.find("\\u002") != std::string::npos || text.find("\\u005") != std::string::npos;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace cutrace;
  static const ScratchFolder folder;
  static const std::filesystem::path image = folder.write("a.tga", tga_bytes(1, {{9, 9, 9, 255}}));
  static const std::filesystem::path model = folder.write("a.obj", "v 0 0 0 1 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");

  const std::string text(reinterpret_cast<const char*>(data), size);
  if (is_unfit(text)) return -1;
  Scene scene;
  try {
    scene = parse_scene(text, folder.path() / "scene.json");
  } catch (const Error&) {
    return 0;
  }
  validate(scene);
  return 0;
}
