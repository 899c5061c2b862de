#include "host/system/output_file.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <cerrno>
#include <charconv>
#include <cstdio>
#include <random>
#include <system_error>

#include "host/system/fail.h"

namespace cutrace {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void cannot_write(const fs::path& file, int error) {
  fail("{}: cannot write: {}", file.string(), std::generic_category().message(error));
}

bool names_a_descriptor(const fs::path& file) {
  return file.native().starts_with("/proc/") || file.native().starts_with("/dev/fd/");
}

/// One of the process's own descriptors is shared, since a second one on a file would have its own position in it.
int open_stream(const fs::path& file) {
  const fs::path target = follow_links(file);
  const std::string number = target.filename();
  int own = -1;
  if (target.parent_path() == "/proc/self/fd" || target.parent_path() == "/dev/fd") {
    std::from_chars(number.data(), number.data() + number.size(), own);
  }
  return own >= 0 ? fcntl(own, F_DUPFD_CLOEXEC, 0) : open(file.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC | O_NOCTTY);
}

fs::path fresh_draft_name(const fs::path& target) {
  std::random_device random;
  return target.parent_path() / fmt::format(".cutrace-{:08x}{:08x}.tmp", random(), random());
}

}  // namespace

fs::path follow_links(fs::path file) {
  constexpr int most_links = 40;  // This is the kernel's limit.
  for (int hop = 0; hop < most_links && !names_a_descriptor(file); ++hop) {
    std::error_code no_link;
    const fs::path next = fs::read_symlink(file, no_link);
    if (no_link) break;
    file = file.parent_path() / next;
  }
  return file;
}

bool is_stream(const fs::path& file) {
  std::error_code ignored;
  return fs::is_other(file, ignored) || names_a_descriptor(follow_links(file));
}

OutputFile::OutputFile(fs::path file) : name_(std::move(file)) {
  if (is_stream(name_)) {
    descriptor_ = Descriptor(open_stream(name_));
    if (!descriptor_) refuse(errno);
    return;
  }
  target_ = follow_links(name_);
  struct stat older{};
  const bool replaces = stat(target_.c_str(), &older) == 0;
  if (!replaces && errno != ENOENT) refuse(errno);
  if (replaces && S_ISDIR(older.st_mode)) refuse(EISDIR);
  if (replaces && access(target_.c_str(), W_OK) != 0) refuse(errno);
  open_draft();
  if (replaces) {
    // Either may be refused, to a user who is not the owner or on a disk with no permissions, and that does no harm.
    [[maybe_unused]] const int same_owner = fchown(descriptor_.get(), older.st_uid, older.st_gid);
    fchmod(descriptor_.get(), older.st_mode & ACCESSPERMS);
  }
}

/// A draft with no name leaves nothing behind even after kill -9, but network disks have none, and it needs /proc.
void OutputFile::open_draft() {
  const fs::path folder = target_.has_parent_path() ? target_.parent_path() : ".";
  descriptor_ = Descriptor(open(folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, DEFFILEMODE));
  if (descriptor_ && access(draft_name().c_str(), F_OK) == 0) return;
  draft_ = fresh_draft_name(target_);
  const int named = open(draft_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, DEFFILEMODE);
  if (named < 0 && errno == ENOENT) fail("{}: cannot write: there is no folder {}", name_.string(), folder.string());
  if (named < 0) refuse(errno);
  descriptor_ = Descriptor(named);
}

OutputFile::~OutputFile() {
  if (!draft_.empty()) unlink(draft_.c_str());
}

void OutputFile::refuse(int error) const { cannot_write(name_, error); }

void OutputFile::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_.get(), bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) refuse(errno);
    if (written > 0) bytes.remove_prefix(written);
  }
}

std::string OutputFile::draft_name() const {
  return draft_.empty() ? fmt::format("/proc/{}/fd/{}", getpid(), descriptor_.get()) : draft_.string();
}

void OutputFile::sync() {
  if (!target_.empty() && fsync(descriptor_.get()) != 0) refuse(errno);
}

void OutputFile::commit() {
  // A network disk tells that it is full only when a descriptor is closed.
  if (close(fcntl(descriptor_.get(), F_DUPFD_CLOEXEC, 0)) != 0) refuse(errno);
  if (target_.empty()) return;
  if (draft_.empty()) {
    const auto link_as = [source = draft_name()](const fs::path& name) {
      return linkat(AT_FDCWD, source.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0;
    };
    if (link_as(target_)) return;
    draft_ = fresh_draft_name(target_);
    if (!link_as(draft_)) refuse(errno);
  }
  if (std::rename(draft_.c_str(), target_.c_str()) != 0) refuse(errno);
  draft_.clear();
}

void check_writable(const fs::path& file) {
  if (!is_stream(file)) {
    const OutputFile trial(file);
  } else if (access(file.c_str(), W_OK) != 0) {  // Opening a pipe and closing it again would end its reader.
    cannot_write(file, errno);
  }
}

void write_file(const fs::path& file, std::string_view bytes) {
  OutputFile output(file);
  output.write(bytes);
  output.commit();
}

}  // namespace cutrace
