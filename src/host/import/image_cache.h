#pragma once

#include <tbb/collaborative_call_once.h>

#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <string_view>

#include "cutrace/scene.h"
#include "host/import/image_file.h"

namespace cutrace {

/// The bitmaps of all the files of one scene while they are read. Each is made and held once, however many files name
/// it. Several threads may ask at once.
class ImageCache {
 public:
  class Entry {
   public:
    /// It is empty once it has been moved into the scene.
    [[nodiscard]] const Bitmap& bitmap() const { return bitmap_; }

    /// Sets one of the scene's bitmaps. The first gets the pixels, and any later one refers to that.
    void move_into(Scene& scene, int handle);

   private:
    friend ImageCache;
    tbb::collaborative_once_flag made_;
    Bitmap bitmap_;
    int handle_ = -1;
  };

  /// Decodes as decode_bitmap does. An image is known by its bytes, so copies of a file count as one too.
  Entry& decode(std::string_view bytes, const std::string& name, BitDepth depth);

  /// Returns a changed copy. `change` names what `make` does to it, with any arguments.
  Entry& derive(const Entry& source, std::string_view change, const std::function<Bitmap(const Bitmap&)>& make);

 private:
  Entry& find_or_make(std::uint64_t key, const std::function<Bitmap()>& make);

  std::mutex mutex_;
  std::map<std::uint64_t, Entry> entries_;
};

}  // namespace cutrace
