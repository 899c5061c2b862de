#include "host/import/image_cache.h"

#include "host/system/fingerprint.h"

namespace cutrace {

void ImageCache::Entry::move_into(Scene& scene, int handle) {
  scene.bitmaps[handle] = handle_ < 0 ? std::move(bitmap_) : Bitmap{.same_as = handle_};
  if (handle_ < 0) handle_ = handle;
}

ImageCache::Entry& ImageCache::decode(std::string_view bytes, const std::string& name, BitDepth depth) {
  return find_or_make(Fingerprint().add(depth).add_bytes(bytes).value(),
                      [&] { return decode_bitmap(bytes, name, depth); });
}

ImageCache::Entry& ImageCache::derive(const Entry& source, std::string_view change,
                                      const std::function<Bitmap(const Bitmap&)>& make) {
  const auto place = reinterpret_cast<std::uintptr_t>(&source);
  return find_or_make(Fingerprint().add(place).add_bytes(change).value(), [&] { return make(source.bitmap_); });
}

ImageCache::Entry& ImageCache::find_or_make(std::uint64_t key, const std::function<Bitmap()>& make) {
  std::unique_lock lock(mutex_);
  Entry& entry = entries_[key];
  lock.unlock();
  tbb::collaborative_call_once(entry.made_, [&] { entry.bitmap_ = make(); });
  return entry;
}

}  // namespace cutrace
