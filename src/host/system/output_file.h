#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "host/system/descriptor.h"

namespace cutrace {

/// A file that appears whole, at `commit`, or not at all: until then an older one stays as it was. A symbolic link is
/// followed, and an older file's permissions are kept. A device or a pipe is written directly.
/// Everything throws an Error that starts with the file's name.
class OutputFile {
 public:
  explicit OutputFile(std::filesystem::path file);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void write(std::string_view bytes);

  /// A name by which another program can write the content.
  [[nodiscard]] std::string draft_name() const;

  /// Waits until the bytes are on the disk, so that they outlast a power cut.
  void sync();

  void commit();

 private:
  [[noreturn]] void refuse(int error) const;
  void open_draft();

  std::filesystem::path name_;    // The name as it was given.
  std::filesystem::path target_;  // The file at the end of any links. A stream has none.
  std::filesystem::path draft_;   // The temporary file's name, if it has one.
  Descriptor descriptor_;
};

/// Whether the name leads to a device, a pipe or an open descriptor, such as /dev/null or /dev/stdout.
bool is_stream(const std::filesystem::path& file);

/// Throws the Error that writing the file would, and changes nothing.
void check_writable(const std::filesystem::path& file);

/// Writes a whole file through an OutputFile.
void write_file(const std::filesystem::path& file, std::string_view bytes);

/// Where a name leads through symbolic links, whether or not a file is there.
std::filesystem::path follow_links(std::filesystem::path file);

}  // namespace cutrace
