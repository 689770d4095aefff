#include "bench/tune/gain.hpp"

#include <gtest/gtest.h>

namespace {

using stoker::bench::Gain;
using stoker::bench::ShapeTimes;

ShapeTimes steady_times(std::initializer_list<double> of_each_shape) {
  ShapeTimes times;
  for (const double time : of_each_shape) times.emplace_back().fill(time);
  return times;
}

TEST(Gain, CountsShortAndLongShapesAlike) {
  const Gain gain(steady_times({4, 1000}), steady_times({1, 1000}));
  EXPECT_NEAR(gain.speedup, 2, 1e-12);
  EXPECT_TRUE(gain.wins());
}

TEST(Gain, IsNoWinIfSmallOrAtTheCostOfAShape) {
  const ShapeTimes usual = steady_times({100, 100});
  EXPECT_FALSE(Gain(usual, steady_times({99, 99})).wins());
  EXPECT_FALSE(Gain(usual, steady_times({50, 110})).wins());
  EXPECT_TRUE(Gain(usual, steady_times({50, 102})).wins());
}

TEST(Gain, MustExceedTheNoiseThatIsNotShared) {
  const Gain noisy(steady_times({100}), {{50, 120, 60, 130, 70, 110, 100}});
  EXPECT_GT(noisy.speedup, 1.1);
  EXPECT_FALSE(noisy.wins());
  EXPECT_TRUE(Gain({{10, 20, 10, 40, 10, 30, 10}}, {{9, 18, 9, 36, 9, 27, 9}}).wins());
}

}  // namespace
