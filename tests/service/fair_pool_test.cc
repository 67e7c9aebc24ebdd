#include "service/limits/fair_pool.h"

#include <gtest/gtest.h>

#include <atomic>
#include <latch>

namespace worldkeep {
namespace {

TEST(FairPool, AConnectionsWritesArePreparedOneAtATimeAndWaitForTheirSyncTogether) {
  constexpr int kWrites = 6;
  std::latch first_is_preparing(1);
  std::latch other_has_run(1);
  std::latch all_wait(kWrites);
  std::atomic<int> begun = 0;
  FairPool pool(kWrites + 2, kWrites + 2, 1, FairPool::Priority::kNormal);
  for (int i = 0; i < kWrites; ++i) {
    pool.Execute({"", "flood"}, [&] {
      if (begun++ == 0) first_is_preparing.count_down();
      other_has_run.wait();
      FairPool::NoteWaiting();
      all_wait.arrive_and_wait();
    });
  }
  first_is_preparing.wait();
  // Each of these takes its turn after any of the flood's that may start.
  for (int i = 0; i < 100; ++i) {
    const auto ran = std::make_shared<std::latch>(1);
    pool.Execute({"", "game"}, [ran] { ran->count_down(); });
    ran->wait();
  }
  EXPECT_EQ(begun, 1);
  other_has_run.count_down();
  pool.Finish();
  EXPECT_EQ(begun, kWrites);
}

}  // namespace
}  // namespace worldkeep
