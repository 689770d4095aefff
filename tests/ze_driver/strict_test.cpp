// Each mistake passes unseen in the ordinary mode and shows in strict mode.

#include <sys/resource.h>

#include <chrono>
#include <csignal>
#include <thread>

#include "fixture.hpp"

namespace {

class ZeStrict : public ZeDriver {
 protected:
  enum class Between { nothing, barrier, range_barrier, barrier_for_other_event, event };

  // Has a kernel write 1, and then copies what it wrote.
  int copy_after_kernel(bool immediate, Between between) {
    const auto values = shared<int>(2);
    ze_kernel_handle_t add = kernel("add");
    set_arguments(add, values.data(), 1);
    ze_event_handle_t written = between == Between::event ? event() : nullptr;
    ze_command_list_handle_t commands = immediate ? immediate_list() : list();
    const void* range = values.data();
    const std::size_t size = sizeof(int);

    launch(commands, add, 1, written);
    if (between == Between::barrier) {
      EXPECT_OK(zeCommandListAppendBarrier(commands, nullptr, 0, nullptr));
    }
    if (between == Between::range_barrier) {
      EXPECT_OK(
          zeCommandListAppendMemoryRangesBarrier(commands, 1, &size, &range, nullptr, 0, nullptr));
    }
    if (between == Between::barrier_for_other_event) {
      ze_event_handle_t other = event();
      EXPECT_OK(zeEventHostSignal(other));
      EXPECT_OK(zeCommandListAppendBarrier(commands, nullptr, 1, &other));
    }
    EXPECT_OK(zeCommandListAppendMemoryCopy(commands, &values[1], range, size, nullptr,
                                            written != nullptr ? 1 : 0, &written));
    immediate ? finish(commands) : run(commands);
    return values[1];
  }

  static void skip_core_dump() {
    const rlimit none{};
    setrlimit(RLIMIT_CORE, &none);
    std::signal(SIGSEGV, SIG_DFL);
  }
};

TEST_F(ZeStrict, ShowsAMissingBarrier) {
  for (const bool immediate : {false, true}) {
    SCOPED_TRACE(immediate ? "immediate list" : "regular list");
    EXPECT_EQ(copy_after_kernel(immediate, Between::nothing), in_strict_mode() ? 0 : 1);
    EXPECT_EQ(copy_after_kernel(immediate, Between::barrier_for_other_event),
              in_strict_mode() ? 0 : 1);
    EXPECT_EQ(copy_after_kernel(immediate, Between::barrier), 1);
    EXPECT_EQ(copy_after_kernel(immediate, Between::range_barrier), 1);
    EXPECT_EQ(copy_after_kernel(immediate, Between::event), 1);
  }
}

TEST_F(ZeStrict, ShowsAListExecutedWhileItIsInFlight) {
  ze_event_handle_t gate = event();
  ze_event_handle_t last = event();
  ze_command_list_handle_t commands = list();
  EXPECT_OK(zeCommandListAppendBarrier(commands, last, 1, &gate));
  EXPECT_OK(zeCommandListClose(commands));
  ze_command_queue_handle_t engine = queue();
  const auto execute = [&] {
    return zeCommandQueueExecuteCommandLists(engine, 1, &commands, nullptr);
  };
  EXPECT_OK(execute());
  EXPECT_EQ(execute(), in_strict_mode() ? ZE_RESULT_ERROR_HANDLE_OBJECT_IN_USE : ZE_RESULT_SUCCESS);
  EXPECT_OK(zeEventHostSignal(gate));
  EXPECT_OK(zeEventHostSynchronize(last, forever));
  EXPECT_OK(execute());
  EXPECT_OK(zeCommandQueueSynchronize(engine, forever));
  EXPECT_OK(execute());
  EXPECT_OK(zeCommandQueueSynchronize(engine, forever));
}

TEST_F(ZeStrict, ShowsAHostReadOfDeviceMemory) {
  void* memory = allocate(ZE_MEMORY_TYPE_DEVICE, sizeof(int));
  const int value = 5;
  ze_command_list_handle_t commands = list();
  EXPECT_OK(zeCommandListAppendMemoryFill(commands, memory, &value, sizeof value, sizeof value,
                                          nullptr, 0, nullptr));
  run(commands);
  const auto read = [&] { return *static_cast<volatile int*>(memory); };
  if (in_strict_mode()) {
    EXPECT_EXIT((skip_core_dump(), read()), testing::KilledBySignal(SIGSEGV), "");
  } else {
    EXPECT_EQ(read(), value);
  }
}

TEST_F(ZeStrict, WrapsTimestampsSoonAfterStart) {
  if (!in_strict_mode()) {
    EXPECT_EQ(properties().timestampValidBits, 64);
    return;
  }
  // Only a new process is at its start.
  const auto time_across_wrap = [&] {
    const std::uint64_t period = std::uint64_t{1} << properties().timestampValidBits;
    const std::uint64_t tick = properties().timerResolution;
    std::array<std::uint64_t, 2> host{};
    std::array<std::uint64_t, 2> device{};
    zeDeviceGetGlobalTimestamps(device_, host.data(), device.data());
    const std::chrono::nanoseconds to_wrap((period - device[0]) * tick);
    if (to_wrap > std::chrono::seconds(1)) std::_Exit(1);
    std::this_thread::sleep_for(to_wrap);
    zeDeviceGetGlobalTimestamps(device_, &host[1], &device[1]);
    const std::uint64_t elapsed = (device[1] - device[0]) % period * tick;
    const bool agrees = elapsed + tick > host[1] - host[0] && elapsed < host[1] - host[0] + tick;
    std::_Exit(device[1] < device[0] && agrees ? 0 : 2);
  };
  EXPECT_EXIT(time_across_wrap(), testing::ExitedWithCode(0), "");
}

}  // namespace
