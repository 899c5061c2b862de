#pragma once

#include <tbb/concurrent_queue.h>

#include <deque>
#include <memory>

namespace cutrace {

/// A fixed set of objects that threads borrow, one thread to an object.
template <class T>
class Pool {
 public:
  struct GiveBack {
    Pool* pool;
    void operator()(T* item) const { pool->idle_.push(item); }
  };
  /// It gives the object back when it ends. After `release()`, nobody gets that object again.
  using Lease = std::unique_ptr<T, GiveBack>;

  /// Only before the first `take`.
  template <class... Arguments>
  T& add(Arguments&&... arguments) {
    idle_.push(&items_.emplace_back(std::forward<Arguments>(arguments)...));
    return items_.back();
  }

  /// Waits until an object is idle.
  Lease take() {
    T* item = nullptr;
    idle_.pop(item);
    return Lease(item, {this});
  }

  [[nodiscard]] std::deque<T>& items() { return items_; }

 private:
  std::deque<T> items_;
  tbb::concurrent_bounded_queue<T*> idle_;
};

}  // namespace cutrace
