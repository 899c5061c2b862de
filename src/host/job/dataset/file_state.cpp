#include "host/job/dataset/file_state.h"

#include <sys/stat.h>

#include <array>
#include <fstream>
#include <map>
#include <sstream>

namespace cutrace {
namespace {

namespace fs = std::filesystem;

/// Opening a pipe would wait for ever, so only a regular file is opened.
std::ifstream open_regular(const fs::path& file) {
  std::error_code absent;
  return is_regular_file(file, absent) ? std::ifstream(file, std::ios::binary) : std::ifstream();
}

template <class Number>
Number read_number(std::istream& stream) {
  Number number = 0;
  stream.read(reinterpret_cast<char*>(&number), sizeof number);
  return number;
}

/// The size that an EXR of scan lines should have. Its header is followed by the offsets of its chunks.
std::uint64_t exr_size(const fs::path& file) {
  std::ifstream stream = open_regular(file);
  stream.ignore(8);
  for (std::string name, type; std::getline(stream, name, '\0') && !name.empty() && std::getline(stream, type, '\0');) {
    stream.ignore(read_number<std::uint32_t>(stream));
  }
  stream.seekg(read_number<std::int64_t>(stream) - 8);
  const auto last_chunk = read_number<std::int64_t>(stream);
  stream.seekg(last_chunk + 4);
  const auto length = read_number<std::uint32_t>(stream);
  return stream ? last_chunk + 8 + length : 0;
}

/// The size that mesh.ply should have.
std::uint64_t ply_size(const fs::path& file) {
  std::istringstream header(file_start(file, 1024));
  std::uint64_t size = 0;
  for (std::string word; header >> word;) {
    if (word == "end_header") return size + static_cast<std::uint64_t>(header.tellg()) + 1;
    std::uint64_t count = 0;
    if (word == "element" && header >> word >> count) size += count * (word == "vertex" ? 12 : 13);
  }
  return 0;
}

}  // namespace

void add_stamp(Fingerprint& stamp, const fs::path& file) {
  struct stat status{};
  stamp.add(stat(file.c_str(), &status));
  stamp.add(status.st_ino, status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
  stamp.add(status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
}

std::uint64_t content_hash(const fs::path& file) {
  std::ifstream stream = open_regular(file);
  Fingerprint hash;
  std::array<char, 65536> chunk{};
  while (stream.read(chunk.data(), chunk.size()).gcount() > 0) {
    hash.add_bytes({chunk.data(), static_cast<std::size_t>(stream.gcount())});
  }
  return hash.value();
}

bool ends_properly(const fs::path& file) {
  std::error_code absent;
  const std::uintmax_t size = file_size(file, absent);
  if (absent || size == 0) return false;
  if (file.extension() == ".exr") return exr_size(file) == size;
  if (file.extension() == ".ply") return ply_size(file) == size;
  static const std::map<fs::path, std::string_view> endings{
      {".png", "IEND\xae\x42\x60\x82"}, {".jpg", "\xff\xd9"}, {".json", "\n]}\n"}};
  if (!endings.contains(file.extension())) return false;
  const std::string_view wanted = endings.at(file.extension());
  std::string found(wanted.size(), '\0');
  open_regular(file).seekg(-std::ssize(found), std::ios::end).read(found.data(), std::ssize(found));
  return found == wanted;
}

std::string file_start(const fs::path& file, std::size_t count) {
  std::string start(count, '\0');
  start.resize(open_regular(file).read(start.data(), std::ssize(start)).gcount());
  return start;
}

}  // namespace cutrace
