#include "host/import/clips.h"

#include <fmt/ranges.h>

#include "host/import/words.h"

namespace cutrace {
namespace {

/// A name goes before a number, since a clip may be named "1".
int find_clip(std::span<const FileClip> clips, const std::string& choice, const Import& import) {
  const auto named = std::ranges::find(clips, choice, &FileClip::name);
  if (named != clips.end() && !choice.empty()) return static_cast<int>(named - clips.begin());
  std::vector<std::string> listed;
  listed.reserve(clips.size());
  for (int i = 0; i < std::ssize(clips); ++i) {
    if (std::to_string(i) == choice) return i;
    listed.push_back(fmt::format("{} '{}'", i, printable(clips[i].name)));
  }
  import.refuse("there is no clip '{}'; it has {}", printable(choice), fmt::join(listed, ", "));
}

std::vector<int> clips_that_agree(std::span<const FileClip> clips) {
  std::vector<int> chosen;
  std::set<std::string> taken;
  for (int i = 0; i < std::ssize(clips); ++i) {
    if (std::ranges::any_of(clips[i].targets, [&](const std::string& name) { return taken.contains(name); })) continue;
    taken.insert(clips[i].targets.begin(), clips[i].targets.end());
    chosen.push_back(i);
  }
  return chosen;
}

}  // namespace

std::vector<int> choose_clips(std::span<const FileClip> clips, Import& import) {
  if (clips.empty()) return {};
  const std::optional<std::string>& choice = import.options.clip;
  std::vector<int> chosen = choice ? std::vector{find_clip(clips, *choice, import)} : clips_that_agree(clips);
  for (int i = 0; i < std::ssize(clips); ++i) {
    const bool plays = std::ranges::binary_search(chosen, i);
    import.model.clips.push_back({clips[i].name, i, clips[i].duration, plays});
    if (plays) import.model.duration = std::max(import.model.duration, clips[i].duration);
  }
  return chosen;
}

void require_clips(const std::optional<std::string>& choice, std::span<const Model> models, const std::string& files) {
  if (choice && std::ranges::all_of(models, [](const Model& model) { return model.clips.empty(); }))
    fail("{}: there is no clip '{}', and no animation at all", files, printable(*choice));
}

}  // namespace cutrace
