#include <gtest/gtest.h>

#include <numeric>

#include "host/system/fail.h"
#include "host/system/pool.h"
#include "host/system/thread_pool.h"

namespace cutrace {
namespace {

TEST(Pools, LendEachObjectToOneTaskAtATime) {
  Pool<int> counters;
  for (int i = 0; i < 3; ++i) counters.add(0);
  {
    ThreadPool threads(4);
    for (int i = 0; i < 3000; ++i) threads.submit([counter = counters.take()](std::size_t) { ++*counter; });
    EXPECT_THROW(threads.submit([](std::size_t) { fail("no"); }).get(), Error);
  }
  EXPECT_EQ(std::accumulate(counters.items().begin(), counters.items().end(), 0), 3000);
}

}  // namespace
}  // namespace cutrace
