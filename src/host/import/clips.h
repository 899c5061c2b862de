// Which of a file's animations play.
#pragma once

#include <algorithm>
#include <set>
#include <span>

#include "host/import/import.h"

namespace cutrace {

/// An animation as a reader finds it.
struct FileClip {
  std::string name;
  double duration = 0;
  std::set<std::string> targets;  ///< A name for each value that it moves.
};

/// Sets the model's clips and its duration, and returns the numbers of those that play. That is
/// the one that the options name. By default all play together, except one that moves what an earlier one moves.
/// Throws Error if there are clips, but none of that name or number.
std::vector<int> choose_clips(std::span<const FileClip> clips, Import& import);

/// Refuses a choice of clip for files of which none has any animation.
void require_clips(const std::optional<std::string>& choice, std::span<const Model> models, const std::string& files);

/// Makes a track, which is a constant if all keys have one value. There must be a key.
template <class T>
Keyed<T> make_track(std::vector<Key<T>> keys, Ease ease) {
  if (std::ranges::all_of(keys, [&](const Key<T>& key) { return key.value == keys[0].value; })) keys.resize(1);
  return {std::move(keys), ease};
}

}  // namespace cutrace
