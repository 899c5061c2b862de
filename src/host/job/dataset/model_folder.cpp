#include "host/job/dataset/model_folder.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <nlohmann/json.hpp>
#include <thread>

#include "host/image/picture_files.h"
#include "host/job/dataset/file_state.h"
#include "host/system/fail.h"
#include "host/system/output_file.h"
#include "host/system/read_file.h"

namespace cutrace {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view lock_name = ".cutrace.lock";

[[noreturn]] void refuse(const fs::path& file) {
  fail("{}: cannot write: {}", file.string(), std::generic_category().message(errno));
}

std::set<std::string> names_in(const fs::path& folder) {
  std::set<std::string> names;
  std::error_code absent;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, absent)) names.insert(entry.path().filename());
  return names;
}

/// Whether it is the temporary file that a killed OutputFile leaves on a network disk.
bool is_draft_name(std::string_view name) { return name.starts_with(".cutrace-") && name.ends_with(".tmp"); }

bool is_plain_file(const fs::path& file) {
  std::error_code absent;
  return is_regular_file(symlink_status(file, absent));
}

Descriptor open_to_sync(const fs::path& file) {
  Descriptor descriptor(open(file.c_str(), O_RDONLY | O_CLOEXEC));
  if (!descriptor) refuse(file);
  return descriptor;
}

/// The files of the frames of a transforms.json. One of format 1 does not name its AOVs, so all that it can have count.
std::set<std::string> frame_files(const fs::path& transforms) {
  std::set<std::string> names;
  try {
    const nlohmann::json json = nlohmann::json::parse(read_file(transforms));
    const AovSet unnamed = json.at("cutrace_format") == 1 ? first_aovs : AovSet{};
    for (int view = 0; const nlohmann::json& frame : json.at("frames")) {
      const std::string start = view_file_name(view++, ".");
      for (const auto& [key, value] : frame.items()) {
        const std::string name = key.ends_with("file_path") ? value : "";
        if (name.starts_with(start) && name.find('/') == std::string::npos) names.insert(name);
      }
      for (const AovFile& beside : aov_files(start + "png", unnamed, {})) names.insert(beside.file);
    }
  } catch (const nlohmann::json::exception&) {
    return {};
  }
  return names;
}

bool is_own_json(const fs::path& file) { return file_start(file, 32).starts_with("{\"cutrace_format\":"); }

/// `transforms` stands for transforms.json, wherever that is.
template <class Measure>
std::uint64_t hash_of(const ModelFiles& files, const fs::path& folder, const fs::path& transforms, Measure measure) {
  Fingerprint hash;
  for (const std::string& name : files.names()) hash.add(measure(name == transforms_name ? transforms : folder / name));
  return hash.value();
}

std::int64_t size_of(const fs::path& file) {
  std::error_code absent;
  return static_cast<std::int64_t>(file_size(file, absent));
}

/// Hashing the views of an old record would take as long as copying the data set, so only their ends are read.
bool has_right_content(const ModelFiles& files, const fs::path& folder) {
  if (files.content != 0) return hash_of(files, folder, folder / transforms_name, content_hash) == files.content;
  return std::ranges::all_of(files.names(), [&](const std::string& name) { return ends_properly(folder / name); });
}

/// Marks the files that are older than the record as checked.
void touch(const fs::path& record) { utimensat(AT_FDCWD, record.c_str(), nullptr, AT_SYMLINK_NOFOLLOW); }

std::pair<time_t, long> time_of(const struct stat& status) { return {status.st_mtim.tv_sec, status.st_mtim.tv_nsec}; }

}  // namespace

ModelFolder::ModelFolder(fs::path data_set, std::string name)
    : data_set_(std::move(data_set)), name_(std::move(name)), finished_(is_plain_file(path() / transforms_name)) {
  add_stamp(transforms_stamp_, path() / transforms_name);
  if (!is_plain_file(path() / model_record_name)) return;
  record_text_ = read_file(path() / model_record_name);
  record_ = parse_model_record(*record_text_);
}

bool ModelFolder::has_own_transforms() const { return finished_ && is_own_json(path() / transforms_name); }

bool ModelFolder::is_free() const {
  if (record_text_) return !record_ && !has_own_transforms();
  std::error_code error;
  return is_empty(path(), error) || error == std::errc::no_such_file_or_directory ||
         (!error && std::ranges::all_of(names_in(path()), is_draft_name));
}

bool ModelFolder::has_lost_record() const { return !record_ && has_own_transforms(); }

std::optional<ModelFiles> ModelFolder::whole_files(ModelFiles expected) const {
  if (!record_ || !finished_) return std::nullopt;
  const fs::path folder = path();
  if (record_->is_old() || record_->files.sizes == 0) {
    if (!record_->is_old()) expected = record_->files;
    expected.sizes = hash_of(expected, folder, folder / transforms_name, size_of);
    return has_right_content(expected, folder) ? std::optional(expected) : std::nullopt;
  }
  const ModelFiles& files = record_->files;
  const Descriptor opened(open(folder.c_str(), O_PATH | O_CLOEXEC));
  struct stat status{};
  if (fstatat(opened.get(), std::string(model_record_name).c_str(), &status, 0) != 0) return std::nullopt;
  const auto checked = time_of(status);
  Fingerprint sizes;
  bool written_since = false;
  for (const std::string& name : files.names()) {
    if (fstatat(opened.get(), name.c_str(), &status, 0) != 0) return std::nullopt;
    sizes.add(static_cast<std::int64_t>(status.st_size));
    written_since = written_since || time_of(status) > checked;
  }
  if (sizes.value() != files.sizes) return std::nullopt;
  if (!written_since) return files;
  if (!has_right_content(files, folder)) return std::nullopt;
  touch(folder / model_record_name);
  return files;
}

/// Where no record lists the files, transforms.json does. With neither, they are taken to be those that are planned.
std::set<std::string> ModelFolder::own_names(const ModelFiles& planned) const {
  if (record_ && !record_->is_old()) return record_->files.names();
  std::set<std::string> names = has_own_transforms() ? frame_files(path() / transforms_name) : std::set<std::string>();
  if (names.empty()) return record_text_ || finished_ ? planned.names() : names;
  names.emplace(transforms_name);
  for (const std::string_view split : split_names) {
    if (is_own_json(path() / split_file_name(split))) names.insert(split_file_name(split));
  }
  if (file_start(path() / mesh_name, 64).find("comment cutrace_format") != std::string::npos) names.emplace(mesh_name);
  return names;
}

std::optional<std::string> ModelFolder::file_in_the_way(const ModelFiles& files) const {
  const std::set<std::string> own = own_names(files);
  const std::set<std::string> wanted = files.names();
  for (const std::string& name : names_in(path())) {
    if (wanted.contains(name) && !own.contains(name)) return name;
  }
  return std::nullopt;
}

/// Each folder has one byte of a shared file, since a network disk locks only files that are open for writing.
std::optional<Descriptor> ModelFolder::lock(const std::function<bool()>& go_on) const {
  const fs::path file = data_set_ / lock_name;
  Descriptor descriptor(open(file.c_str(), O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, DEFFILEMODE));
  if (!descriptor) refuse(file);
  struct flock range{.l_type = F_WRLCK,
                     .l_whence = SEEK_SET,
                     .l_start = static_cast<off_t>(Fingerprint().add_bytes(name_).value() >> 2),
                     .l_len = 1};
  // Any other error means that the disk has no locks.
  while (fcntl(descriptor.get(), F_OFD_SETLK, &range) != 0 && (errno == EAGAIN || errno == EACCES)) {
    if (!go_on()) return std::nullopt;
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  return descriptor;
}

bool ModelFolder::is_outdated() const {
  const ModelFolder now(data_set_, name_);
  return now.record_text_ != record_text_ || now.transforms_stamp_.value() != transforms_stamp_.value();
}

void ModelFolder::update(const ModelRecord& record) const {
  if (const std::string text = record.json(); text != record_text_) write_synced(path() / model_record_name, text);
}

bool ModelFolder::release_files() const {
  if (record_->is_old()) return true;
  if (!whole_files({})) return false;
  ModelRecord released = *record_;
  released.files.sizes = released.files.content = 0;
  update(released);
  return true;
}

void ModelFolder::begin(const ModelRecord& record) const {
  const fs::path folder = path();
  std::error_code error;
  create_directories(folder, error);
  if (error) fail("{}: cannot make the folder: {}", folder.string(), error.message());
  const std::set<std::string> own = own_names(record.files);
  if (remove(folder / transforms_name)) sync_path(folder);
  for (const std::string& name : names_in(folder)) {
    if (own.contains(name) || is_draft_name(name)) remove(folder / name);
  }
  // A record that a power cut empties leaves the folder free, so this one needs no sync.
  if (!record_text_) remove(folder / model_record_name);
  write_file(folder / model_record_name, record.json());
}

void ModelFolder::finish(ModelRecord record, std::string_view transforms) const {
  const fs::path folder = path();
  std::set<std::string> names = record.files.names();
  names.erase(std::string(transforms_name));
  // All the writes are started before any is awaited, so that the first sync takes nearly all of them along.
  for (const std::string& name : names) sync_file_range(open_to_sync(folder / name).get(), 0, 0, SYNC_FILE_RANGE_WRITE);
  OutputFile last(folder / transforms_name);
  last.write(transforms);
  last.sync();
  for (const std::string& name : names) sync_path(folder / name);
  record.files.sizes = hash_of(record.files, folder, last.draft_name(), size_of);
  record.files.content = hash_of(record.files, folder, last.draft_name(), content_hash);
  write_synced(folder / model_record_name, record.json());
  sync_path(folder);
  last.commit();
}

// Some disks cannot sync a folder, and say EINVAL.
void sync_path(const fs::path& file) {
  if (fsync(open_to_sync(file).get()) != 0 && errno != EINVAL) refuse(file);
}

void write_synced(const fs::path& file, std::string_view bytes) {
  if (std::error_code absent; is_symlink(file, absent)) remove(file);
  OutputFile output(file);
  output.write(bytes);
  output.sync();
  output.commit();
}

}  // namespace cutrace
