#pragma once

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <glm/gtc/type_precision.hpp>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace cutrace {

/// A new folder that is removed with all that it holds.
class ScratchFolder {
 public:
  ScratchFolder() {
    std::string name = std::filesystem::temp_directory_path() / "cutrace-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot make " + name);
    path_ = name;
  }
  ~ScratchFolder() { std::filesystem::remove_all(path_); }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

  std::filesystem::path write(const std::string& name, std::string_view bytes) const {
    std::filesystem::path file = path_ / name;
    create_directories(file.parent_path());
    std::filesystem::remove(file);  // Some file systems flush a file that is written over.
    std::ofstream(file, std::ios::binary) << bytes;
    return file;
  }

 private:
  std::filesystem::path path_;
};

/// The simplest image file. The top row comes first.
inline std::string tga_bytes(int width, const std::vector<glm::u8vec4>& pixels) {
  std::string bytes(18, '\0');
  bytes[2] = 2;
  bytes[12] = static_cast<char>(width);
  bytes[14] = static_cast<char>(pixels.size() / width);
  bytes[16] = 32;
  bytes[17] = 0x28;
  for (const glm::u8vec4& pixel : pixels) {
    for (const int channel : {2, 1, 0, 3}) bytes.push_back(static_cast<char>(pixel[channel]));
  }
  return bytes;
}

}  // namespace cutrace
