#include "host/job/dataset/loader.h"

#include "host/system/read_file.h"
#include "host/system/serializer.h"

namespace cutrace {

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
