#include "host/job/dataset/sky_library.h"

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>
#include <unistd.h>

#include <algorithm>

#include "host/import/staging/studio.h"
#include "host/import/words.h"
#include "host/job/dataset/file_state.h"
#include "host/system/fail.h"

namespace cutrace {
namespace {

std::vector<std::filesystem::path> list_skies(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> files;
  std::error_code error;
  for (const std::filesystem::directory_entry& entry : std::filesystem::directory_iterator(folder, error)) {
    const std::string ending = lower_case(entry.path().extension().native());
    const bool hidden = entry.path().filename().native().starts_with('.');
    if ((ending == ".hdr" || ending == ".exr") && !hidden) files.push_back(entry.path());
  }
  if (error) fail("{}: cannot read: {}", folder.string(), error.message());
  if (files.empty()) fail("{}: there is no .hdr or .exr file in it", folder.string());
  std::ranges::sort(files);
  return files;
}

}  // namespace

SkyLibrary::SkyLibrary(SkyChoice choice, Warn warn) : choice_(std::move(choice)), warn_(std::move(warn)) {
  const auto* path = choice_ ? std::get_if<std::filesystem::path>(&*choice_) : nullptr;
  if (path == nullptr) return;
  if (std::error_code absent; !is_directory(*path, absent)) {
    single_file_ = read(*path, true);
    return;
  }
  folder_files_ = list_skies(*path);
  std::vector<std::uint64_t> contents(folder_files_.size());
  tbb::parallel_for(std::size_t{0}, contents.size(),
                    [&](std::size_t i) { contents[i] = content_hash(folder_files_[i]); });
  for (std::size_t i = 0; i < contents.size(); ++i)
    folder_content_.add_bytes(folder_files_[i].filename().native()).add(contents[i]);
}

void SkyLibrary::add_to(Fingerprint& hash) const {
  if (single_file_) {
    const std::vector<glm::vec4>& pixels = std::get<ImageSky>(*single_file_).image.pixels;
    hash.add_bytes({reinterpret_cast<const char*>(pixels.data()), pixels.size() * sizeof pixels[0]});
  } else if (!folder_files_.empty()) {
    hash.add(folder_content_.value());
  } else if (choice_) {
    const glm::dvec3& radiance = std::get<glm::dvec3>(*choice_);
    hash.add(radiance.r, radiance.g, radiance.b);
  }
}

void SkyLibrary::read_folder() {
  tbb::parallel_for(std::size_t{0}, folder_files_.size(), [&](std::size_t i) { prepared(folder_files_[i]); });
}

Environment SkyLibrary::read(const std::filesystem::path& file, bool with_warnings) const {
  std::vector<std::string> warnings;
  Environment sky = load_environment(file, &warnings);
  if (with_warnings && warn_) std::ranges::for_each(warnings, warn_);
  return sky;
}

PreparedSky SkyLibrary::prepared(const SkyChoice& sky) {
  if (sky && std::holds_alternative<glm::dvec3>(*sky)) return PreparedSky(load_environment(*sky));
  const std::filesystem::path file = sky ? std::get<std::filesystem::path>(*sky) : "";
  std::unique_lock list_lock(mutex_);
  Entry& entry = entries_[file];
  list_lock.unlock();
  const std::scoped_lock lock(entry.mutex);
  if (entry.sky) return *entry.sky;
  // A thread that holds the lock must not take up another task while it waits, since that may want this sky too.
  PreparedSky made = tbb::this_task_arena::isolate([&] {
    if (!sky) return PreparedSky(studio_sky());
    return sky == choice_ ? PreparedSky(*single_file_) : PreparedSky(read(file, !std::exchange(entry.was_read, true)));
  });
  const auto budget = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) / 4);
  if (held_bytes_ + made.bytes() <= budget) {
    held_bytes_ += made.bytes();
    entry.sky = made;
  }
  return made;
}

}  // namespace cutrace
