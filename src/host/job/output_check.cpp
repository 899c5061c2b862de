#include "host/job/output_check.h"

#include <sys/stat.h>

#include <cerrno>
#include <optional>
#include <set>

#include "host/system/fail.h"
#include "host/system/output_file.h"

namespace cutrace {
namespace {

using FileIdentity = std::pair<dev_t, ino_t>;

std::optional<FileIdentity> identity_of(const std::filesystem::path& file) {
  struct stat status{};
  if (stat(file.c_str(), &status) != 0) return std::nullopt;
  return FileIdentity(status.st_dev, status.st_ino);
}

}  // namespace

void check_outputs(std::span<const std::filesystem::path> outputs, std::span<const std::filesystem::path> inputs) {
  std::set<std::optional<FileIdentity>> read;
  for (const std::filesystem::path& input : inputs) read.insert(identity_of(input));
  std::set<std::pair<std::optional<FileIdentity>, std::string>> written;  // Folders, and names in them.
  std::set<std::optional<FileIdentity>> tried_folders;
  for (const std::filesystem::path& output : outputs) {
    const std::filesystem::path target = follow_links(output);
    const std::optional<FileIdentity> folder = identity_of(target.parent_path() / ".");
    const std::optional<FileIdentity> older = identity_of(target);
    const bool is_absent = !older && errno == ENOENT;
    // One trial stands for all the new files of a folder, of which an animation has thousands.
    if (!is_absent || tried_folders.insert(folder).second) check_writable(output);
    if (is_stream(output)) continue;
    if (older && read.contains(older))
      fail("{}: it is an input, and would be lost: name another output", output.string());
    if (!written.emplace(folder, target.filename()).second) fail("{}: two outputs have this name", output.string());
  }
}

}  // namespace cutrace
