#include "host/import/model_root.h"

#include <pwd.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <string>

#include "host/import/words.h"

namespace cutrace {
namespace {

using Path = std::filesystem::path;

/// The absolute path with its links followed, or an empty one if nothing is there.
Path real_path(const Path& path) {
  std::error_code absent;
  return canonical(path, absent);
}

Path account_home() {
  passwd entry{};
  passwd* found = nullptr;
  std::array<char, 16384> text{};
  getpwuid_r(getuid(), &entry, text.data(), text.size(), &found);
  return found != nullptr ? real_path(entry.pw_dir) : Path();
}

/// Batch jobs and containers often point HOME elsewhere, so the account's own home counts too.
bool holds_home(const Path& folder) {
  static const Path account = account_home();
  const char* named = std::getenv("HOME");
  return folder == folder.root_path() || lies_within(account, folder) ||
         (named != nullptr && lies_within(real_path(named), folder));
}

}  // namespace

bool lies_within(const Path& file, const Path& folder) {
  return !folder.empty() && std::ranges::mismatch(folder, file).in1 == folder.end();
}

ModelRoot::ModelRoot(const Path& model, const Path& root) : folder_(real_path(root)) {
  if (!root.empty()) return;
  const Path own = real_path(model.parent_path() / ".");
  folder_ = holds_home(own.parent_path()) ? own : own.parent_path();
  holds_home_ = holds_home(folder_);
}

bool ModelRoot::holds(const Path& file) const {
  const Path real = real_path(file);
  if (!lies_within(real, folder_)) return false;
  if (!holds_home_ || real == folder_) return true;
  const Path first_step = *real.lexically_relative(folder_).begin();
  std::error_code error;
  return lower_case(first_step.native()) == "textures" || !is_directory(folder_ / first_step, error);
}

}  // namespace cutrace
