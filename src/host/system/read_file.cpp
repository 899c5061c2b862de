#include "host/system/read_file.h"

#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>

#include "host/system/fail.h"

namespace cutrace {

std::string read_file(const std::filesystem::path& file) {
  const auto refuse = [&](const std::string& cause) { fail("{}: cannot read: {}", file.string(), cause); };
  // The file's type is checked first, since opening waits for ever on a pipe and has effects on a device.
  std::error_code error;
  const std::filesystem::file_status status = std::filesystem::status(file, error);
  if (error) refuse(error.message());
  if (is_directory(status)) refuse("it is a folder");
  if (!is_regular_file(status)) refuse("it is not a regular file");
  const std::uintmax_t size = std::filesystem::file_size(file, error);
  if (error) refuse(error.message());

  const auto close = [](std::FILE* stream) { static_cast<void>(std::fclose(stream)); };
  const std::unique_ptr<std::FILE, decltype(close)> stream(std::fopen(file.c_str(), "rbe"), close);
  if (!stream) refuse(std::generic_category().message(errno));
  std::string bytes(size, '\0');
  bytes.resize(std::fread(bytes.data(), 1, bytes.size(), stream.get()));
  if (std::ferror(stream.get()) != 0) refuse(std::generic_category().message(errno));
  return bytes;
}

}  // namespace cutrace
