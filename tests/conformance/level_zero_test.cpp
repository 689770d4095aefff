// What is particular to Level Zero.

#ifdef STOKER_HAS_LEVEL_ZERO

#include <algorithm>
#include <array>
#include <cstdlib>
#include <utility>

#include "backends/level_zero/context.hpp"
#include "support/conformance.hpp"
#include "support/driver_hook.hpp"

namespace {

namespace ze = sk::level_zero;
using namespace std::chrono_literals;

template <auto member>
using ZeHook = DriverHook<ze::api, member>;

#define NEEDS_LEVEL_ZERO() \
  if (device.backend() != "level_zero") GTEST_SKIP() << "this is not a Level Zero device"

#define NEEDS_STRICT_MODE()                                                 \
  const char* strict = std::getenv("STOKER_ZE_STRICT");                     \
  if (!device.properties().emulated || strict == nullptr || *strict != '1') \
  GTEST_SKIP() << "this needs Stoker's own driver in strict mode"

ze_driver_handle_t driver_of(ze_device_handle_t device) {
  for (ze_driver_handle_t driver : ze::enumerate(ze_driver_handle_t{}, ze::api().zeDriverGet)) {
    const auto devices = ze::enumerate(ze_device_handle_t{}, ze::api().zeDeviceGet, driver);
    if (std::ranges::find(devices, device) != devices.end()) return driver;
  }
  return nullptr;
}

TEST_P(Conformance, OurOwnDriversDevicesAreRankedLast) {
  if (!device.properties().emulated) GTEST_SKIP() << "this is not a device of our own driver";
  EXPECT_TRUE(sk::devices().back().properties().emulated);
  EXPECT_FALSE(sk::devices().front().properties().emulated);
}

TEST_P(Conformance, ALevelZeroContextListAndPointerAreAdopted) {
  NEEDS_LEVEL_ZERO();
  // In a process of its own, as an adopted context is never destroyed and would count as a leak.
  const auto adopt_and_exit = [&] {
    const ze::Api& api = ze::api();
    auto* handle = static_cast<ze_device_handle_t>(device.native().device);
    ze_context_handle_t context = (new ze::Context(driver_of(handle), nullptr))->handle;
    const auto on_device =
        ze::described<ze_device_mem_alloc_desc_t>(ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC);
    const auto kind = ze::queue_description(0, ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS);
    void* memory = nullptr;
    ze_command_list_handle_t list = nullptr;
    ze::check(api.zeMemAllocDevice(context, &on_device, 256, 64, handle, &memory), "test");
    ze::check(api.zeCommandListCreateImmediate(context, handle, &kind, &list), "test");
    api.zeCommandListReset(list);  // For the loader's handle validation.

    const sk::Device adopted = sk::adopt_context("level_zero", {context, handle});
    const sk::Queue shared = adopted.adopt_queue(list);
    const sk::Buffer data = adopted.adopt_memory({.address = memory}, 256);
    const sk::Kernel add =
        sk::build_module(adopted,
                         {.code = "kernel void k(global int* p) { p[get_global_id(0)]++; }"})
            .kernel();
    const int seven = 7;
    ze::check(api.zeCommandListAppendMemoryFill(list, memory, &seven, 4, 256, nullptr, 0, nullptr),
              "test");
    shared.launch(add, {.global = {64}}, data);
    const sk::Buffer here = device.allocate(256);
    queue.copy(here, data);
    const bool refused =
        refuses({"256", "300"}, [&] { adopted.adopt_memory({.address = memory}, 300); });
    std::exit(refused && download<int>(here) == Ints(64, 8) ? 0 : 1);
  };
  EXPECT_EXIT(adopt_and_exit(), testing::ExitedWithCode(0), "");
}

TEST_P(Conformance, StrictModeShowsAMissingBarrierInAList) {
  NEEDS_STRICT_MODE();
  const auto result = [&](bool with_barrier) {
    const sk::Buffer data = upload(ramp(64));
    const auto record = [&] {
      queue.launch(common("add"), {.global = {64}}, data, 1);
      if (with_barrier) queue.barrier();
      queue.launch(common("scale"), {.global = {64}}, data, data, 10);
    };
    queue.submit(queue.capture(record, {.unordered = true}));
    return download<int>(data);
  };
  EXPECT_EQ(result(true), ramp(64, 10, 10));
  EXPECT_NE(result(false), ramp(64, 10, 10));
}

TEST_P(Conformance, WorkOnAQueuesOwnListIsFollowed) {
  NEEDS_LEVEL_ZERO();
  const sk::Queue own = device.create_queue();
  const sk::Kernel add = common("add");
  const sk::Buffer data = device.allocate(256);
  const int seven = 7;
  ze::check(ze::api().zeCommandListAppendMemoryFill(
                static_cast<ze_command_list_handle_t>(own.native()), data.address(), &seven,
                sizeof seven, data.size(), nullptr, 0, nullptr),
            "test");
  own.launch(add, {.global = {64}}, data, 1);
  EXPECT_EQ(download<int>(data), Ints(64, 8));
}

TEST_P(Conformance, TimesStayRightWhileTheCounterWraps) {
  NEEDS_STRICT_MODE();
  // Strict mode's counter first wraps soon after the driver starts, so this needs a new process.
  const auto watch_and_exit = [&] {
    using Clock = std::chrono::steady_clock;
    const sk::Buffer data = upload(ramp(1));
    const sk::Buffer record = device.allocate(sk::timestamps_size);
    const sk::Kernel slow = common("slow_add");
    std::uint64_t last_ticks = 0;
    std::optional<std::chrono::nanoseconds> last_end;
    for (const Clock::time_point deadline = Clock::now() + 60s; Clock::now() < deadline;) {
      const Clock::time_point start = Clock::now();
      const sk::Event before = queue.event();
      queue.launch(slow, {.global = {1}, .timestamps = record}, data, 1, 20'000'000);
      const sk::Event after = queue.event();
      const sk::KernelTimes kernel = sk::read_timestamps(record)[0];
      const std::array in_order{last_end.value_or(before.timestamp()), before.timestamp(),
                                kernel.start, kernel.start + kernel.global, after.timestamp()};
      last_end = in_order.back();
      if (!std::ranges::is_sorted(in_order) || kernel.global < 1ms ||
          in_order[4] - in_order[1] > Clock::now() - start) {
        std::exit(1);
      }
      const std::uint64_t ticks = download<std::uint64_t>(record)[1];
      if (ticks < std::exchange(last_ticks, ticks)) std::exit(0);
    }
    std::exit(2);
  };
  EXPECT_EXIT(watch_and_exit(), testing::ExitedWithCode(0), "");
}

// The remaining tests make our driver act as Intel's does.

TEST_P(Conformance, TimestampsReachARecordInsideAnAllocation) {
  NEEDS_LEVEL_ZERO();
  auto* const context = static_cast<ze_context_handle_t>(device.native().context);
  const ZeHook<&ze::Api::zeCommandListAppendQueryKernelTimestamps> to_the_start(
      [&](auto real, auto list, auto count, auto events, void* target, auto... rest) {
        std::size_t size = 0;
        ze::api().zeMemGetAddressRange(context, target, &target, &size);
        return real(list, count, events, target, rest...);
      });
  const sk::Buffer data = upload(Ints(64, 0));
  const sk::Buffer record = data.sub(128, sk::timestamps_size);
  queue.launch(common("add"), {.global = {32}, .timestamps = record}, data, 1);
  EXPECT_EQ(download<int>(data.sub(0, 128)), Ints(32, 1));
  EXPECT_NE(download<int>(record), Ints(8, 0));
}

TEST_P(Conformance, AQueueResetsItsListToReleaseWhatFillsHold) {
  NEEDS_LEVEL_ZERO();
  const sk::Queue own = device.create_queue();
  const sk::Buffer data = device.allocate(256);
  int resets = 0;
  const ZeHook<&ze::Api::zeCommandListReset> count([&](auto real, auto list) {
    ++resets;
    return real(list);
  });
  for (int value = 1; value <= 1100; ++value) own.fill(data, value);
  EXPECT_EQ(resets, 1) << "for a queue that is never idle";
  own.wait();
  own.fill(data, 5);
  EXPECT_EQ(resets, 2) << "for an idle one";
  EXPECT_EQ(download<int>(data), Ints(64, 5));
}

TEST_P(Conformance, AKernelsOwnLimitOnItsGroupIsKept) {
  NEEDS_LEVEL_ZERO();
  const ZeHook<&ze::Api::zeKernelGetProperties> short_of_registers(
      [](auto real, auto kernel, ze_kernel_properties_t* properties) {
        const ze_result_t result = real(kernel, properties);
        properties->maxSubgroupSize = 16;
        properties->maxNumSubgroups = 2;
        return result;
      });
  const sk::Kernel kernel = compile("kernel void narrow(global int* p) { p[get_global_id(0)]++; }");
  EXPECT_EQ(kernel.properties().max_group_size, 32U);
  const sk::Buffer data = upload(ramp(256));
  queue.launch(kernel, {.global = {256}}, data);
  EXPECT_EQ(download<int>(data), ramp(256, 1, 1));
}

TEST_P(Conformance, NoRegularListGetsACooperativeKernel) {
  NEEDS_LEVEL_ZERO();
  if (!device.properties().cooperative_launch) GTEST_SKIP() << "this device has no such launch";
  const ZeHook<&ze::Api::zeCommandListCreate> refuse(
      [](auto...) { return ZE_RESULT_ERROR_INVALID_ARGUMENT; });
  const sk::Buffer data = upload(ramp(64));
  queue.submit(queue.capture([&] {
    queue.launch(common("add"), {.global = {64}}, data, 1);
    queue.launch(common("add"), {.grid = {1}, .block = {64}, .cooperative = true}, data, 2);
  }));
  EXPECT_EQ(download<int>(data), ramp(64, 1, 3));
}

TEST_P(Conformance, MemoryOfADeviceOutOfReachIsRefused) {
  NEEDS_LEVEL_ZERO();
  const std::vector<sk::Device> parts = device.sub_devices();
  if (parts.empty()) GTEST_SKIP() << "this needs a second device in the context";
  const sk::Buffer theirs = parts[0].allocate(256);
  const auto adopt = [&] { device.adopt_memory({.address = theirs.address()}, 256); };
  EXPECT_NO_THROW(adopt());
  const ZeHook<&ze::Api::zeDeviceCanAccessPeer> deny([](auto, auto, auto, ze_bool_t* answer) {
    *answer = 0;
    return ZE_RESULT_SUCCESS;
  });
  EXPECT_TRUE(refuses({"out of reach"}, adopt));
}

}  // namespace

#endif
