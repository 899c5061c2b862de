#include "host/job/dataset/loader.h"

#include "host/system/read_file.h"
#include "host/system/serializer.h"

namespace cutrace {

BakedScene LoadedModel::drop_views(int count) {
  const std::span<std::byte> buffer = message.part(buffer_part);
  SceneView& scene = reinterpret_cast<BufferHeader*>(buffer.data())->offsets;
  scene.cameras.offset += sizeof(device::Camera) * scene.camera_poses * count;
  scene.cameras.size -= scene.camera_poses * count;
  return BakedScene(buffer);
}

std::optional<LoadedModel> Loader::load(const LoadRequest& request, const std::function<bool()>& go_on) {
  try {
    std::optional<Message> message = worker_.call(request.file, {bytes_of(Serializer::pack(request))}, go_on);
    if (!message) return std::nullopt;
    LoadedModel loaded{.message = std::move(*message)};
    Serializer::unpack(loaded.message.text(fields_part), loaded.reply);
    return loaded;
  } catch (const FileError& error) {
    return LoadedModel{{error.what()}};
  }
}

}  // namespace cutrace
