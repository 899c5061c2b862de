// libFuzzer's target for every model format. Whatever the bytes, the result is an Error or a valid scene.
//   CUTRACE_FUZZ_FORMAT=glb model_fuzzer CORPUS tests/fuzz/seeds -dict=tests/fuzz/models.dict
// What follows the first zero byte of an OBJ is its library, model.mtl.
#include <cstdint>
#include <cstdlib>
#include <string>
#include <string_view>

#include "../support/scratch_folder.h"
#include "cutrace/error.h"
#include "host/import/model.h"
#include "host/import/staging/framing.h"
#include "host/scene/validate.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace cutrace;
  static const ScratchFolder folder;
  static const std::filesystem::path image = folder.write("image.tga", tga_bytes(2, {{9, 9, 9, 255}, {99, 99, 99, 9}}));
  static const char* const chosen = std::getenv("CUTRACE_FUZZ_FORMAT");
  const std::string format = chosen != nullptr ? chosen : "obj";

  std::string_view bytes(reinterpret_cast<const char*>(data), size);
  if (format == "obj") {
    const std::size_t end = std::min(bytes.find('\0'), size);
    folder.write("model.mtl", bytes.substr(std::min(end + 1, size)));
    bytes = bytes.substr(0, end);
  }
  const ModelOptions options{.smooth = size % 2 == 1, .materials = size % 7 != 0, .root = folder.path()};
  Scene scene;
  try {
    place_model(import_model(folder.write("model." + format, bytes), options, scene), -1, -1, 1, scene);
  } catch (const Error&) {
    return 0;
  }
  validate(scene);
  frame_scene(scene, bounds_over_time(scene), {30, 20}, {});
  return 0;
}
