#include "backends/level_zero/ticks.hpp"

#include "support/testing.hpp"

namespace {

using sk::level_zero::nanoseconds_per_tick;
using sk::level_zero::TickFormat;

TEST(Ticks, BothResolutionConventionsGiveTheSameTimer) {
  EXPECT_EQ(nanoseconds_per_tick(80), 80);
  EXPECT_EQ(nanoseconds_per_tick(12'500'000), 80);
  EXPECT_EQ(nanoseconds_per_tick(1), nanoseconds_per_tick(1'000'000'000));
  const TickFormat format{nanoseconds_per_tick(19'200'000), 36};
  EXPECT_EQ(format.duration(19'200'000), std::chrono::seconds(1));
}

TEST(Ticks, AKernelThatSpansAWrapHasItsTrueDuration) {
  const TickFormat format{80, 32};
  EXPECT_EQ(format.ticks_between(0xffff'fff0, 0x10), 0x20U);
  // Bits above the valid ones may hold anything.
  EXPECT_EQ(format.ticks_between(0xabc'ffff'fff0, 0x123'0000'0010), 0x20U);
  EXPECT_EQ((TickFormat{1, 64}.ticks_between(UINT64_MAX, 1)), 2U);
}

TEST(Ticks, UnwrappingGivesTheFirstMatchFromTheFloor) {
  const TickFormat format{1, 8};
  EXPECT_EQ(format.unwrap(5, 1000), 1029);
  EXPECT_EQ(format.unwrap(232, 1000), 1000);
  EXPECT_EQ(format.unwrap(250, -100), -6);
  const TickFormat wide{1, 64};
  EXPECT_EQ(wide.unwrap(12345, 12345 - wide.part_of_period(0.9)), 12345);
}

}  // namespace
