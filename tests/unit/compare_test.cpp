#include "stoker/compare.hpp"

#include <random>

#include "bench/report/rounds.hpp"
#include "support/testing.hpp"

namespace {

namespace bench = sk::bench;
using bench::Verdict;

bench::Row row_with(std::string shape, const std::vector<double>& rounds_us) {
  return {.op = "add",
          .kernel = "stoker",
          .shape = std::move(shape),
          .rounds_us = rounds_us,
          .device_us = bench::Rounds(rounds_us).time(),
          .spread = 0.001};
}

bench::Results steady_run(double first_us = 100, double control_us = 50) {
  return {.device = "cuda:0",
          .name = "Made-up GPU",
          .cache = "cold",
          .controls = {{"copy", std::vector(7, control_us)}},
          .rows = {row_with("1", std::vector(7, first_us)), row_with("2", std::vector(7, 900.0))}};
}

// A shared machine: each run has a speed of its own, which the control sees too, and other work
// slows a third of the rounds by up to twice. Samples within a round agree far better than that.
bench::Results shared_run(std::mt19937& random, double first_row_slowdown) {
  const auto between = [&](double low, double high) {
    return std::lerp(low, high, static_cast<double>(random()) / 0x1p32);
  };
  const double speed = between(1, 1.06);
  const auto rounds = [&](double time) {
    std::vector<double> times(25);
    for (double& each : times)
      each = time * speed * (random() % 3 == 0 ? between(1, 2) : between(0.98, 1.02));
    return times;
  };
  bench::Results run{.controls = {{"copy", rounds(50)}}};
  for (int i = 0; i < 20; ++i)
    run.rows.push_back(
        row_with(std::to_string(i), rounds(i == 0 ? 100 * first_row_slowdown : 100)));
  return run;
}

TEST(Compare, TellsChangeFromTheNoiseOfASharedMachine) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the runs must repeat.
  int false_alarms = 0;
  int caught = 0;
  for (int pair = 0; pair < 200; ++pair) {
    const bench::Results old_run = shared_run(random, 1);
    false_alarms += compare(old_run, shared_run(random, 1)).passed() ? 0 : 1;
    caught += compare(old_run, shared_run(random, 1.2)).rows[0].verdict == Verdict::slower ? 1 : 0;
  }
  EXPECT_EQ(false_alarms, 0);
  EXPECT_GE(caught, 190);
}

TEST(Compare, JudgesByTheThreshold) {
  const auto verdict = [](double time, double threshold) {
    return compare(steady_run(), steady_run(time), {.threshold = threshold}).rows[0].verdict;
  };
  EXPECT_EQ(verdict(104, 0.05), Verdict::same);
  EXPECT_EQ(verdict(107, 0.05), Verdict::slower);
  EXPECT_EQ(verdict(107, 0.1), Verdict::same);
  EXPECT_EQ(verdict(80, 0.05), Verdict::faster);
  EXPECT_TRUE(compare(steady_run(), steady_run(80)).passed());
}

TEST(Compare, BlamesTheMachineOnlyAsFarAsTheControlsMoved) {
  const bench::Comparison excused = compare(steady_run(), steady_run(130, 65));
  EXPECT_TRUE(excused.passed());
  EXPECT_NE(to_table(excused).find("30% slower in the new run"), std::string::npos);
  EXPECT_NE(to_table(excused).find("too noisy"), std::string::npos);
  EXPECT_EQ(compare(steady_run(), steady_run(180, 65)).failure, "1 slower");
  EXPECT_EQ(compare(steady_run(), steady_run(120, 30)).failure, "1 slower");
}

TEST(Compare, FailsForRowsThatAreLostOrWrong) {
  const auto failure = [](bench::Status first, bench::Status second) {
    bench::Results run = steady_run();
    run.rows[0].status = first;
    run.rows[1].status = second;
    return compare(steady_run(), run).failure;
  };
  using enum bench::Status;
  EXPECT_EQ(failure(ok, failed), "1 failed");
  EXPECT_EQ(failure(ok, skipped), "1 missing");
  EXPECT_EQ(failure(ok, thinned), "");
  EXPECT_EQ(failure(thinned, thinned), "2 missing, no row was measured in both runs");

  bench::Results shorter = steady_run();
  shorter.rows.pop_back();
  EXPECT_EQ(compare(steady_run(), shorter).failure, "1 missing");
  EXPECT_EQ(compare(shorter, steady_run()).rows[1].verdict, Verdict::added);
  EXPECT_FALSE(bench::compare({}, {}).passed());
}

TEST(Compare, RefusesAnotherDeviceBackEndOrCache) {
  for (const auto member :
       {&bench::Results::name, &bench::Results::device, &bench::Results::cache}) {
    bench::Results other = steady_run();
    other.*member = "other";
    EXPECT_TRUE(
        refuses({"Made-up GPU", "other", "--force"}, [&] { compare(steady_run(), other); }));
    EXPECT_TRUE(compare(steady_run(), other, {.force = true}).passed());
  }
  bench::Results second_card = steady_run();
  second_card.device = "cuda:1";
  EXPECT_TRUE(compare(steady_run(), second_card).passed());
}

}  // namespace
