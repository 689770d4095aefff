// Only what holds on any machine, however busy. tests/cli/test_timer_parity.py checks accuracy.

#include <thread>

#include "support/conformance.hpp"

namespace {

using namespace std::chrono_literals;

TEST_P(Conformance, TheTimerGivesEachTimeApart) {
  const sk::Buffer data = upload(ramp(1));
  Ints result(1);
  std::string calls;
  sk::Timer timer(queue, {.cache = sk::Cache::cold, .budget_seconds = 60, .max_samples = 2});
  const sk::Timing timing =
      timer.measure({.run = [&] { add_one_slowly(queue, data); },
                     .prepare = [&] { calls += 'p'; },
                     .after_first_run = [&] { calls += download<int>(data)[0] == 1 ? 'a' : '?'; },
                     .round_trip =
                         [&] {
                           queue.write(data, Ints{40});
                           add_one_slowly(queue, data);
                           queue.read(result, data);
                         }});
  EXPECT_TRUE(calls.starts_with("apppppp")) << calls;
  EXPECT_EQ(result[0], 41);
  // No device runs five million dependent steps in under a millisecond.
  EXPECT_GT(timing.first_run_seconds, 1e-3);
  for (const sk::Samples* samples : {&timing.device, &timing.host, &timing.round_trip}) {
    ASSERT_EQ(samples->seconds.size(), 2U);
    EXPECT_GT(samples->seconds[0], 1e-3);
  }
  if (device.properties().vendor_id == 0x10de) {
    EXPECT_GT(timing.clock_mhz, 100U);
  }
}

TEST_P(Conformance, TheTimerCountsWorkOnOtherQueues) {
  const sk::Buffer data = upload(ramp(1));
  const sk::Queue other = device.create_queue();
  sk::Timer timer(queue, {.budget_seconds = 60, .max_samples = 2});
  const sk::Timing timing = timer.measure([&] { add_one_slowly(other, data); });
  // No device runs five million dependent steps in under a millisecond.
  EXPECT_GT(timing.first_run_seconds, 1e-3);
  EXPECT_GT(timing.device.seconds.at(0), 1e-3);
  EXPECT_GT(timing.host.seconds.at(0), 1e-3);
}

TEST_P(Conformance, DeviceTimeLeavesOutLaunchDelay) {
  const sk::Buffer data = upload(ramp(1));
  const sk::Kernel add = common("add");
  const auto dawdle = [&] {
    std::this_thread::sleep_for(5ms);
    queue.launch(add, {.global = {1}}, data, 1);
  };
  sk::Timer timer(queue, {.budget_seconds = 60, .min_samples = 5, .max_samples = 5});
  const sk::Timing timing = timer.measure(dawdle);
  EXPECT_GE(timing.host.seconds.at(0), 5e-3);
  EXPECT_FALSE(timing.includes_launch_delay);
  EXPECT_LT(timing.device.seconds.at(0), 5e-3);
}

TEST_P(Conformance, WorkThatWaitsUnderTheTimerIsFlaggedAndDoesNotHang) {
  const sk::Buffer data = upload(ramp(1));
  sk::Timer timer(queue, {.max_samples = 2, .host_time = false});
  const sk::Timing timing = timer.measure([&] { download<int>(data); });
  EXPECT_TRUE(timing.includes_launch_delay);
  EXPECT_FALSE(timing.device.seconds.empty());
}

TEST_P(Conformance, TheTimerTakesAnyKindOfQueue) {
  const sk::Buffer from = upload(ramp(1024));
  const sk::Buffer to = device.allocate(from.size());
  for (const sk::QueueOptions kind : {sk::QueueOptions{.synchronous = true}, {.copy_only = true}}) {
    const sk::Queue own = device.create_queue(kind);
    sk::Timer timer(own, {.max_samples = 1});
    EXPECT_GT(timer.measure([&] { own.copy(to, from); }).device.median, 0);
  }
}

TEST_P(Conformance, ACompileUnderTheTimerIsReportedApart) {
  const sk::Buffer data = upload(Ints{0});
  // The third call builds while the timer holds the queue. A header that may be missing keeps the
  // code out of the caches.
  int calls = 0;
  std::optional<sk::Kernel> kernel;
  std::chrono::duration<double> building{};
  const auto run = [&] {
    ++calls;
    if (calls == 1 || calls == 3) {
      const auto start = std::chrono::steady_clock::now();
      kernel = compile("// __has_include\nkernel void late(global int* x) { *x += 1; }");
      building += std::chrono::steady_clock::now() - start;
    }
    queue.launch(*kernel, {.global = {1}}, data);
  };
  sk::Timer timer(queue,
                  {.budget_seconds = 60, .min_samples = 4, .max_samples = 4, .host_time = false});
  const sk::Timing timing = timer.measure(run);
  EXPECT_EQ(download<int>(data)[0], calls);
  EXPECT_LE(timing.compile_seconds, building.count());
  EXPECT_GT(timing.compile_seconds, building.count() / 2);
  EXPECT_FALSE(timing.includes_launch_delay);
  EXPECT_EQ(timing.device.seconds.size(), 4U);
  EXPECT_GE(calls, 6);  // The sample with the build in it was taken again.
}

TEST_P(Conformance, TheTimerStopsForNoiseOrBudgetOrCount) {
  int calls = 0;
  const auto count_samples = [&](sk::TimerOptions options) {
    calls = 0;
    options.device_time = false;
    return sk::Timer(queue, options).measure([&] { ++calls; }).host.seconds.size();
  };
  EXPECT_EQ(count_samples({.noise = 1e9, .budget_seconds = 60}), 10U);
  EXPECT_EQ(count_samples({.noise = 0, .budget_seconds = 0}), 3U);
  EXPECT_EQ(count_samples({.budget_seconds = 60, .max_samples = 7}), 7U);
  EXPECT_EQ(count_samples({.max_samples = 0}), 0U);
  EXPECT_EQ(calls, 1);
}

TEST_P(Conformance, TheTimerTakesTurnsAndPassesErrorsOn) {
  std::string order;
  const std::array works{sk::Workload{[&] { order += 'a'; }}, sk::Workload{[&] { order += 'b'; }}};
  sk::Timer timer(queue, {.max_samples = 2, .device_time = false});
  EXPECT_EQ(timer.measure_in_turns(works).size(), 2U);
  EXPECT_EQ(order, "ababab");

  EXPECT_THROW(timer.measure([] { throw std::range_error("mine"); }), std::range_error);
  EXPECT_TRUE(refuses({"Timer", "run"}, [&] { timer.measure(sk::Workload{}); }));
  EXPECT_TRUE(refuses({"noise", "-1"}, [&] { timer.set_options({.noise = -1}); }));
  EXPECT_TRUE(
      refuses({"Timer", "capture"}, [&] { queue.capture([&] { timer.measure(works[0]); }); }));
}

}  // namespace
