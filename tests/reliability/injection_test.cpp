// Each driver call fails in turn: alone, and with the few after it, which fails the recovery too.

#include <fmt/core.h>

#include <iostream>

#include "backends/backend.hpp"
#include "reliability/driver_spy.hpp"
#include "reliability/isolation.hpp"
#include "reliability/workload.hpp"
#include "runtime/access.hpp"
#include "runtime/modules/module_cache.hpp"

namespace {

// An operation may absorb a failure. If it throws, the code must be right, and there may be no more
// errors than failures: once the driver is well, the same call works.
void attempt(const std::function<void()>& operation) {
  static long errors = 0;
  static long failures_seen = 0;
  for (;;) {
    try {
      return operation();
    } catch (const sk::Error& error) {
      EXPECT_EQ(error.code(), sk::ErrorCode::out_of_memory)
          << spy::last_failed_call() << " led to: " << error.what();
      if (const long failures = spy::failures(); failures != failures_seen) {
        errors = failures_seen;
        failures_seen = failures;
      }
      if (++errors > failures_seen) throw;
    }
  }
}

// An operation that meets a failure may take another path, whose kernel then stays in the cache.
void allow_other_kernels(spy::Objects& allowed) {
  for (auto& [type, number] : allowed) {
    for (const char* word : {"kernel", "program", "module", "CUmod"}) {
      if (type.find(word) != std::string::npos) number += 4;
    }
  }
}

void fail_each_call(const sk::Device& device, std::string_view name,
                    const std::function<void()>& run) {
  run();  // Builds its kernels.
  spy::Objects allowed = spy::objects_at_rest(device);
  if (name == "arrays") allow_other_kernels(allowed);
  long turns = 0;
  for (const long burst : {1, 4}) {
    for (long skipped = 0;; ++skipped, ++turns) {
      SCOPED_TRACE(fmt::format("{}: {} failing after {}", name, burst, skipped));
      const long failures = spy::failures();
      spy::fail_calls(skipped, burst);
      EXPECT_NO_THROW(run()) << spy::last_failed_call();
      spy::stand_by();
      EXPECT_EQ(spy::objects_beyond(allowed, device), spy::Objects{}) << spy::last_failed_call();
      if (testing::Test::HasFailure()) return;
      if (spy::failures() == failures) break;
    }
  }
  std::cout << fmt::format("{}: {} runs with a failure\n", name, turns);
}

TEST_P(Conformance, AnyDriverCallOfAWorkloadMayFail) {
  const Workload workload(queue, common("scale"), upload(ramp(Workload::size)), attempt);
  for (const Workload::Step& step : Workload::steps()) {
    fail_each_call(device, step.name, [&] { (workload.*step.run)(); });
  }
  const TemporaryFolder folder;
  fail_each_call(device, "a trace", [&] {
    const sk::Trace trace(folder.path() / "trace.json");
    (workload.*Workload::steps().front().run)();
  });
}

TEST_P(Conformance, AnyDriverCallOfABuildMayFail) {
  const sk::Buffer out = device.allocate(sizeof(int));
  int value = 0;
  const auto build_and_run = [&] {
    const sk::Source source{.code = "__kernel void set(__global int* to, int n) { *to = n; }"};
    ++value;
    std::optional<sk::Kernel> set;
    attempt([&] { set = sk::build_module(device, source).kernel("set"); });
    attempt([&] { queue.launch(*set, {.global = {1}}, out, value); });
    attempt([&] { EXPECT_EQ(download<int>(out), Ints{value}); });
    EXPECT_EQ(set->signature().parameters.at(0).dtype, sk::DType::int32);
    sk::runtime::forget_modules();
  };
  fail_each_call(device, "a cached build", build_and_run);
  // Where each build is a run of ocloc, the driver's part is the same as above.
  if (device.backend() == "level_zero") return;
  const ScopedVariable no_cache("STOKER_CACHE_MIB", "0");
  fail_each_call(device, "a build", build_and_run);
}

TEST_P(Conformance, AnyDriverCallOfAStartMayFail) {
  const auto& backend =
      *std::ranges::find(sk::backend::backends(), device.backend(), &sk::backend::Backend::name);
  const auto describe = [](const sk::DeviceProperties& found) {
    return fmt::format("{} {} {} {} {} {} {} {}", found.name, found.driver_version,
                       found.compute_units, found.max_allocation, found.max_group_size,
                       found.local_memory, found.float64, found.addresses);
  };
  const auto find_again = [&]() -> std::unique_ptr<sk::backend::Device> {
    for (auto& driver : backend.discover()) {
      for (auto& found : driver.devices) {
        if (describe(found->properties()) == describe(device.properties())) return std::move(found);
      }
    }
    return nullptr;
  };
  fail_each_call(device, "a start", [&] { attempt([&] { EXPECT_NE(find_again(), nullptr); }); });

  std::vector<std::unique_ptr<sk::backend::Device>> unopened(40);
  std::ranges::generate(unopened, find_again);
  fail_each_call(device, "opening", [&] {
    ASSERT_FALSE(unopened.empty());
    attempt([&] { unopened.back()->native(); });
    unopened.pop_back();
  });
}

TEST_P(Conformance, AFailedDriverCallNeverFreesBusyMemory) {
  fail_each_call(device, "reuse", [&] {
    // A new queue makes no marker of its own between the kernel and the event.
    std::optional<sk::Queue> own;
    attempt([&] { own = device.create_queue(); });
    sk::Buffer busy;
    attempt([&] { busy = device.allocate(64); });
    attempt([&] { add_one_slowly(*own, busy); });
    attempt([&] {
      if (!busy) return;
      const sk::Event end = own->event();
      const void* const block = sk::runtime::Access::shared(busy).get();
      busy = {};
      const sk::Buffer idle = device.allocate(64);
      EXPECT_TRUE(sk::runtime::Access::shared(idle).get() != block || end.done());
    });
  });
}

TEST_P(Conformance, EveryDriverCallMayReportALostDevice) {
  const auto lose = [&] {
    bool has_called = false;
    const Workload workload(queue, common("scale"), upload(ramp(Workload::size)),
                            [&](const auto& operation) { has_called = true, operation(); });
    for (const Workload::Step& step : Workload::steps()) (workload.*step.run)();
    device.wait();
    spy::lose_device();
    for (const Workload::Step& step : Workload::steps()) {
      has_called = false;
      const auto lost = fails_with(sk::ErrorCode::device_lost, {}, [&] { (workload.*step.run)(); });
      EXPECT_TRUE(lost || !has_called) << step.name << ": " << lost.message();
    }
    device.pool().trim();
    EXPECT_EQ(device.pool().statistics().cached_bytes, 0);
  };
  in_a_new_process(lose);
}

}  // namespace
