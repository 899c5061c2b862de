#include <meshoptimizer.h>

#include "host/import/gltf/document.h"
#include "host/import/words.h"

namespace cutrace {
namespace {

std::string text_or(const tinygltf::Value& value, const char* fallback) {
  return value.IsString() ? value.Get<std::string>() : fallback;
}

/// Whether a mode and a filter are known and go with the layout. meshoptimizer aborts at any that does not.
bool is_allowed(std::string_view mode, std::string_view filter, std::size_t stride, std::size_t count) {
  if (mode != "ATTRIBUTES") {
    return (mode == "INDICES" || (mode == "TRIANGLES" && count % 3 == 0)) && filter == "NONE" &&
           (stride == 2 || stride == 4);
  }
  return stride > 0 && stride % 4 == 0 && stride <= 256 &&
         (filter == "NONE" || filter == "EXPONENTIAL" || (filter == "OCTAHEDRAL" && stride <= 8) ||
          (filter == "QUATERNION" && stride == 8));
}

}  // namespace

std::string decode_meshopt(std::string_view packed, const tinygltf::Value& compression, int view,
                           const Import& import) {
  const std::string mode = text_or(member(compression, "mode"), "");
  const std::string filter = text_or(member(compression, "filter"), "NONE");
  const std::size_t stride = size_or_zero(member(compression, "byteStride"));
  const std::size_t count = size_or_zero(member(compression, "count"));
  if (!is_allowed(mode, filter, stride, count)) {
    import.refuse("buffer view {}: meshopt has no mode '{}' with the filter '{}' for {} elements of {} bytes", view,
                  printable(mode), printable(filter), count, stride);
  }
  constexpr std::size_t best_ratio = 64;  // Two bits stand for a run of 16 bytes.
  if (count > packed.size() * best_ratio / stride) {
    import.refuse("the meshopt data in buffer view {} is too short for its {} elements", view, count);
  }
  std::string bytes(count * stride, '\0');
  const auto decode = mode == "ATTRIBUTES" ? meshopt_decodeVertexBuffer
                      : mode == "TRIANGLES"
                          ? static_cast<decltype(&meshopt_decodeVertexBuffer)>(meshopt_decodeIndexBuffer)
                          : static_cast<decltype(&meshopt_decodeVertexBuffer)>(meshopt_decodeIndexSequence);
  if (decode(bytes.data(), count, stride, reinterpret_cast<const unsigned char*>(packed.data()), packed.size()) != 0) {
    import.refuse("the meshopt data in buffer view {} is damaged, or of a later version", view);
  }
  if (filter == "OCTAHEDRAL") meshopt_decodeFilterOct(bytes.data(), count, stride);
  if (filter == "QUATERNION") meshopt_decodeFilterQuat(bytes.data(), count, stride);
  if (filter == "EXPONENTIAL") meshopt_decodeFilterExp(bytes.data(), count, stride);
  return bytes;
}

}  // namespace cutrace
